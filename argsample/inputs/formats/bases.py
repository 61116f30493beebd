"""Letters of DNA as sets of bases, with bit i for BASES[i], and those sets as calls."""

from __future__ import annotations

import numpy as np

from argsample.data import MISSING

BASES = ("A", "C", "G", "T")
HETEROZYGOTES = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
UNKNOWN = "NXBDHV?-"  # the empty set
INVALID = 255


def _base_sets() -> bytes:
    meanings = {base: base for base in BASES} | {"U": "T"} | HETEROZYGOTES | dict.fromkeys(UNKNOWN, "")
    table = bytearray([INVALID] * 256)
    for letter, bases in meanings.items():
        table[ord(letter)] = table[ord(letter.lower())] = sum(1 << BASES.index(base) for base in bases)
    return bytes(table)


BASE_SETS = _base_sets()  # a table for bytes.translate
HETEROZYGOUS_SETS = "".join(HETEROZYGOTES).encode().translate(BASE_SETS)
_MEMBERS = [[base for base in range(4) if bits >> base & 1] or [MISSING] for bits in range(16)]
_CALLS = np.array([(members[0], members[-1]) for members in _MEMBERS], dtype=np.int8)


def diploid_calls(sets: np.ndarray) -> np.ndarray:
    """int8 [..., 2]: the two bases of each set, which are the same unless it is a heterozygote."""
    return _CALLS[sets]


def haploid_calls(sets: np.ndarray) -> np.ndarray:
    """int8: the base of each set. A set of two leaves one haplotype's base unknown."""
    return np.where(_CALLS[:, 0] == _CALLS[:, 1], _CALLS[:, 0], np.int8(MISSING))[sets]
