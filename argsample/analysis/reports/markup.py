"""Pieces of HTML. Whatever is passed as text is escaped here, and nowhere else."""

from __future__ import annotations

import base64
import io
import warnings
from html import escape

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from argsample.analysis.table import Table

_MOST_ROWS = 100
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1b1b1b; background: white;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd }
img { width: 100% }
figure { margin: 1rem 0 }
figcaption, footer { color: #555; font-size: 0.9rem }
.converged, .unconverged { padding: 0.8rem 1rem; border-left: 0.4rem solid; white-space: pre-wrap }
.converged { background: #e9f6f0; border-color: #009e73 }
.unconverged { background: #fdeee4; border-color: #d55e00 }
.table { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-size: 0.9rem; font-variant-numeric: tabular-nums;
        overflow-wrap: normal }
th, td { padding: 0.15rem 1.2rem 0.15rem 0; text-align: left; border-bottom: 1px solid #eee }
"""


def page(title: str, body: list[str]) -> list[str]:
    """The policy makes a browser refuse scripts and the network, whatever the page holds."""
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        element("title", title),
        f"<style>{_STYLE}</style>\n</head>\n<body>",
        element("h1", title),
        *body,
        "</body>\n</html>",
    ]


def element(tag: str, text: str, style_class: str | None = None) -> str:
    attribute = f' class="{style_class}"' if style_class else ""
    return f"<{tag}{attribute}>{escape(text)}</{tag}>"


def table(rows: Table) -> str:
    header = "".join(element("th", name.replace("_", " ")) for name in rows.columns)
    lines = ["".join(element("td", cell) for cell in row) for row in rows.where(slice(_MOST_ROWS)).cells()]
    body = "\n".join(f"<tr>{line}</tr>" for line in [header, *lines])
    more = (
        element("p", f"{len(rows) - _MOST_ROWS} more rows are not shown.") if len(rows) > _MOST_ROWS else ""
    )
    return f'<div class="table"><table>\n{body}\n</table></div>{more}'


def figure(plot: Figure, caption: str) -> str:
    image = io.BytesIO()
    # The browser draws the text, so names appear in any script, even one that matplotlib's font lacks.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        FigureCanvasSVG(plot).print_svg(image, metadata={"Date": None})  # savefig would draw it twice
    source = f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
    return f'<figure><img alt="{escape(caption)}" src="{source}">{element("figcaption", caption)}</figure>'
