"""The per-sample fields of VCF records, as arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from argsample.data import MISSING
from argsample.inputs.calls import ABSENT
from argsample.inputs.records import UNPHASED

if TYPE_CHECKING:
    from cyvcf2 import Variant

Keys = list[list[str]]  # each record's FORMAT, which cyvcf2 builds anew whenever it is asked

# htslib's marks among integers.
MISSING_VALUE = -(2**31)
END_OF_VALUES = MISSING_VALUE + 1
NO_PHASE_SET = {"", ".", "nan", str(MISSING_VALUE), str(END_OF_VALUES)}


class UnreadableField(Exception):
    """The header describes a field so that its values cannot be read."""


def genotypes(records: list[Variant], keys: Keys, num_samples: int) -> tuple[np.ndarray, np.ndarray]:
    """Allele numbers, int16 [records, samples, ploidy] padded with ABSENT, and which calls are phased."""
    uncalled = np.full((num_samples, 3), MISSING, dtype=np.int16)  # two alleles, and the mark of phase
    arrays = [
        record.genotype.array() if "GT" in own else uncalled
        for record, own in zip(records, keys, strict=True)
    ]
    width = max(array.shape[1] for array in arrays)
    for index, array in enumerate(arrays):
        if array.shape[1] < width:
            arrays[index] = np.insert(array, [-1] * (width - array.shape[1]), ABSENT, axis=1)
    stacked = np.array(arrays)
    phased = stacked[:, :, -1] != 0
    if width > 3:
        # cyvcf2 reports the first separator only, which makes 0|1/1 look phased.
        for row, record in zip(phased, records, strict=True):
            row &= ["/" not in column.partition(":")[0] for column in str(record).split("\t")[9:]]
    return np.ascontiguousarray(stacked[:, :, :-1]), phased


def _field(record: Variant, key: str) -> np.ndarray | None:
    try:
        return record.format(key)
    except Exception as error:  # cyvcf2 raises bare Exceptions
        raise UnreadableField(f"FORMAT/{key} has no valid Type in the header") from error


def depths(records: list[Variant], keys: Keys, num_samples: int) -> np.ndarray:
    """[records, samples]: DP, or else a block's MIN_DP. Negative or NaN where there is none."""
    result = np.full((len(records), num_samples, 1), np.nan, dtype=np.float32)
    for row, own in enumerate(keys):
        key = "DP" if "DP" in own else "MIN_DP"
        if key in own and (values := _field(records[row], key)) is not None and values.dtype.kind in "if":
            result[row] = values[:, :1]
    return result[:, :, 0]


def _numbers(record: Variant, key: str) -> np.ndarray | None:
    """float [samples, values], NaN where a value is missing. None if the record has no such numbers."""
    values = _field(record, key) if key in record.FORMAT else None
    if values is None or values.dtype.kind not in "if":
        return None
    return np.where(values <= END_OF_VALUES, np.nan, values)


def phase_labels(
    records: list[Variant],
    keys: Keys,
    calls: np.ndarray,
    phased: np.ndarray,
    is_part: np.ndarray,
    phase_sets: dict[str, int],
) -> np.ndarray:
    """The labels of Records.phase. `phase_sets` numbers the PS values met so far, and grows.

    The SNPs that are parts of one record are phased with one another in any case.
    """
    labels = np.zeros(phased.shape, dtype=np.int32)
    unphased = np.full((len(labels), 1), UNPHASED, dtype=np.int32)
    for index, (row, record, own) in enumerate(zip(labels, records, keys, strict=True)):
        if is_part[index]:
            name = f"{record.POS} {record.REF} {record.ALT}"
            unphased[index] = phase_sets.setdefault(name, len(phase_sets) + 1)
        if "PS" in own and (values := _field(record, "PS")) is not None:
            distinct, inverse = np.unique(values.reshape(len(row), -1)[:, 0], return_inverse=True)
            names = map(str, distinct.tolist())
            numbered = [
                0 if name in NO_PHASE_SET else phase_sets.setdefault(name, len(phase_sets) + 1)
                for name in names
            ]
            row[:] = np.array(numbered)[inverse]
    labels = np.where(phased, labels, unphased)
    ordered = np.zeros(phased.shape, dtype=bool)
    for copy in range(1, calls.shape[2]):
        ordered |= (calls[:, :, copy] != calls[:, :, 0]) & (calls[:, :, copy] != ABSENT)
    return labels * ordered


def likelihoods(record: Variant, first: int, second: int, ploidy: np.ndarray) -> np.ndarray | None:
    """[samples, 3] for 0, 1 and 2 copies of allele `second` against `first`; NaN where there are none."""
    phred = _numbers(record, "PL")
    log10 = _numbers(record, "GL") if phred is None else phred / -10
    if log10 is None:
        return None
    # The VCF specification puts genotype j/k, j <= k, at k(k + 1)/2 + j.
    diploid = [k * (k + 1) // 2 + j for j, k in ((first, first), (first, second), (second, second))]
    log10 = np.pad(log10, ((0, 0), (0, diploid[-1] + 1)), constant_values=np.nan)
    # A missing call is often written '.' whatever the ploidy, so the number of values decides.
    is_haploid = (ploidy == 1) & np.isnan(log10[:, len(record.ALT) + 1])
    haploid = np.column_stack([log10[:, first], log10[:, second], np.full(len(log10), -np.inf)])
    chosen = np.where(is_haploid[:, None], haploid, log10[:, diploid])
    chosen[(ploidy > 2) | ~np.isfinite(chosen.max(axis=1))] = np.nan
    return 10 ** (chosen - chosen.max(axis=1, keepdims=True))
