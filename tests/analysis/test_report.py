import base64
import dataclasses
import html
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from argsample import analysis
from argsample.errors import InputError
from tests.analysis.simulated import NAMES, POPULATIONS, ancestry, make_result, make_trace, posterior_of

# Opens the report in a frame, because its own policy forbids scripts.
INSPECTOR = """<iframe src="report.html" width="900" height="700" onload="
  const page = this.contentDocument, root = page.documentElement;
  document.body.textContent = 'FOUND' + JSON.stringify({
    drawn: [...page.images].map(image => image.naturalWidth > 0 && image.height > 100),
    injected: page.querySelectorAll('script, b, i, u').length,
    overflows: root.scrollWidth > root.clientWidth,
    text: page.body.innerText,
  }) + 'END'"></iframe>"""


@pytest.fixture(scope="module")
def report(posterior, tmp_path_factory):
    result = dataclasses.replace(posterior.result, contig="<script>$a$", trace=make_trace(correlation=0.98))
    return analysis.write_report(posterior_of(result, folder=tmp_path_factory.mktemp("run")))


def test_the_verdict_and_the_tally_come_first_and_nothing_is_fetched(report):
    page = report.read_text()
    assert report.name == "report.html"
    assert page.index("NOT converged") < page.index("&lt;i&gt;indel&lt;/i&gt;") < page.index("<img")
    assert "<script" not in page
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}


def test_names_stay_text_in_the_pictures(report):
    pictures = [base64.b64decode(data) for data in re.findall(r'base64,([^"]*)"', report.read_text())]
    elements = [element for svg in pictures for element in ElementTree.fromstring(svg).iter()]
    assert not any(element.tag.endswith("script") for element in elements)
    expected = {*POPULATIONS, *(f"{name}_1" for name in NAMES[:4]), "position on contig <script>$a$"}
    assert expected <= {element.text for element in elements}


@pytest.mark.skipif(shutil.which("chromium") is None, reason="needs chromium on PATH")
def test_a_browser_shows_the_report(report, tmp_path):
    inspector = report.with_name("inspector.html")
    inspector.write_text(INSPECTOR)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update allow-file-access-from-files dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " no-sandbox"
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}"]
    dom = subprocess.run([*command, inspector.as_uri()], capture_output=True, text=True, timeout=90).stdout
    found = json.loads(html.unescape(re.search("FOUND({.*})END", dom)[1]))
    assert (found["drawn"], found["injected"], found["overflows"]) == ([True] * 7, 0, False)
    for text in (
        "NOT converged",
        "A note on <script>alert(2)</script>.",
        "Contig <script>$a$",
        "<u>in</u>.vcf",
    ):
        assert text in found["text"]


@pytest.mark.filterwarnings("error")
def test_a_run_of_one_draw_one_chain_and_no_sites_has_a_report(tmp_path):
    tiny = make_result(
        [ancestry(1, end=30)], end=30, trace=make_trace(1, rounds=2, probes=1, burn_in=1, end=30)
    )
    page = analysis.write_report(posterior_of(tiny), tmp_path / "tiny.html").read_text()
    assert page.count("<img") == 7 and "one chain" in page


def test_a_plot_shows_its_table_and_displays_in_a_notebook(posterior):
    options = {"window": 2000, "population": POPULATIONS[0]}
    figure = analysis.plot_tracks(posterior, ["rth"], **options)
    medians = analysis.track(posterior, "rth", **options)["median"]
    np.testing.assert_array_equal(figure.axes[0].lines[0].get_ydata()[::2], medians)
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_plots_and_reports_say_what_they_lack(genome):
    with pytest.raises(InputError, match="several contigs"):
        analysis.plot_tracks(genome)
    with pytest.raises(InputError, match="within 3:0-4999"):
        analysis.plot_trees(genome, [5000], region="3")
    with pytest.raises(InputError, match="Give the path"):
        analysis.write_report(genome)


def test_an_unbounded_size_is_drawn_off_the_top(posterior):
    assert np.isinf(analysis.population_sizes(posterior, population=POPULATIONS[0])["upper"]).any()
    [axes] = analysis.plot_population_sizes(posterior, population=POPULATIONS[0]).axes
    assert max(path.vertices[:, 1].max() for path in axes.collections[0].get_paths()) > axes.get_ylim()[1]
