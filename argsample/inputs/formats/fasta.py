"""The sequences of a FASTA file."""

from __future__ import annotations

from collections.abc import Iterator

from argsample.errors import InputError
from argsample.inputs.files import FilePath, open_text

PIECE_LETTERS = 1 << 16


def read_sequences(path: FilePath) -> Iterator[tuple[str, bytes]]:
    """Each sequence's name, which ends at the first space, and its letters."""
    name: str | None = None
    letters: list[bytes] = []
    for piece in _pieces(path):
        if piece.startswith(">") and len(piece) > 1:
            if name is not None:
                yield name, b"".join(letters)
            name, letters = piece[1:].split()[0], []
        elif piece and not piece.startswith(";"):
            if name is None or piece == ">":
                place = "the first sequence" if name is None else f"the sequence after '{name}'"
                raise InputError(f"{path}: {place} has no name. Start it with '>name'.")
            letters.append(piece.encode().translate(None, b" \t\n"))
    if name is not None:
        yield name, b"".join(letters)


def _pieces(path: FilePath) -> Iterator[str]:
    """Stripped lines. Those far from any name or comment come many at once, which is faster."""
    with open_text(path) as text:
        while piece := text.read(PIECE_LETTERS) + text.readline():
            yield from map(str.strip, piece.split("\n") if ">" in piece or ";" in piece else [piece])
