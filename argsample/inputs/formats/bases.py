"""Letters of DNA as calls."""

from __future__ import annotations

import numpy as np

from argsample.data import MISSING

BASES = ("A", "C", "G", "T")
INVALID = -2
HETEROZYGOTES = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
UNKNOWN = "NXBDHV?-"


def _letter_table() -> np.ndarray:
    table = np.full((256, 2), INVALID, dtype=np.int8)
    pairs = {base: base + base for base in BASES} | {"U": "TT"} | HETEROZYGOTES
    for letter in [*pairs, *UNKNOWN]:
        calls = [BASES.index(base) for base in pairs[letter]] if letter in pairs else MISSING
        table[[ord(letter), ord(letter.lower())]] = calls
    return table


LETTER_CALLS = _letter_table()  # [byte, 2]: the two bases that an IUPAC letter stands for
