"""Writing output so that a failure leaves nothing half written."""

from __future__ import annotations

import struct
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from argsample.errors import InputError

_BGZF_HEADER = bytes.fromhex("1f8b08040000000000ff060042430200")
_BGZF_BLOCK = 0xFF00  # bytes of text: even at random, they compress to less than a block's 64 KiB


def write_file(path: str | Path, lines: Iterable[str]) -> Path:
    path = Path(path)
    with staged(path.parent) as stage:
        write_lines(stage / path.name, lines)
    return path


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A place to write files, which move into `folder` only once all of them are complete."""
    with _explained(folder), tempfile.TemporaryDirectory(prefix=".argsample-", dir=_nearest(folder)) as stage:
        yield Path(stage)
        folder.mkdir(parents=True, exist_ok=True)
        for path in list(Path(stage).iterdir()):
            path.replace(folder / path.name)


def refuse_if_used(folder: Path) -> None:
    """Also refuses a place that cannot be written, so that it fails before the work and not after it."""
    with _explained(folder):
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} already exists and is not empty. Choose another output, or empty it.")
        tempfile.TemporaryFile(dir=_nearest(folder)).close()


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Not atomic. A name that ends in .gz gets BGZF: gzip that tabix can index."""
    encoded = (f"{line}\n".encode() for line in lines)
    with path.open("wb") as file:
        file.writelines(_bgzf_blocks(encoded) if path.suffix == ".gz" else encoded)


def file_name(text: str) -> str:
    """Percent-encoded, so that a contig's name cannot be read as a path."""
    return quote(text, safe="")


def _nearest(folder: Path) -> Path:
    return next(place for place in (folder, *folder.absolute().parents) if place.exists())


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another output.") from error


def _bgzf_blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    pending = bytearray()
    for chunk in chunks:
        pending += chunk
        while len(pending) >= _BGZF_BLOCK:
            yield _bgzf_block(pending[:_BGZF_BLOCK])
            del pending[:_BGZF_BLOCK]
    if pending:
        yield _bgzf_block(pending)
    yield _bgzf_block(bytearray())  # marks the end of the file


def _bgzf_block(text: bytearray) -> bytes:
    body = zlib.compress(text, level=1, wbits=-15) + struct.pack("<II", zlib.crc32(text), len(text))
    return _BGZF_HEADER + struct.pack("<H", len(_BGZF_HEADER) + len(body) + 1) + body
