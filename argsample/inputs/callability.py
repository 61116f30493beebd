"""Where a variant would have been seen, and in which haplotypes."""

from __future__ import annotations

import numpy as np

from argsample.data import MISSING, Missingness, Steps
from argsample.inputs import intervals, missingness
from argsample.inputs.calls import varies
from argsample.inputs.gaps import long_gaps
from argsample.inputs.masks import Masks
from argsample.inputs.records import INVARIANT, Coverage, Records
from argsample.inputs.windows import kept_share


def apply_callability(
    records: Records, masks: Masks, start: int, end: int, flanks: np.ndarray
) -> tuple[Steps, Missingness | None]:
    """The visibility and the missingness. Leaves in `records` only the sites that are visible and vary."""
    coverage = records.coverage
    own_masks = masks.of_haplotypes(records.contig, records.samples)
    _hide_calls(records, own_masks)
    hidden = intervals.union(
        flanks,
        intervals.complement(intervals.union([start, end])),
        masks.uncallable(records.contig),
        intervals.in_all_but_one(missingness.known_uncalled(coverage, own_masks)),
    )
    hidden = intervals.union(hidden, _unrecorded(records, hidden, start, end))
    records.keep_sites(~intervals.contains(hidden, records.positions), "at an uncallable base")
    records.keep_sites(varies(records.calls), INVARIANT)

    callable_bases = intervals.zero_inside(hidden, start, end)
    discarded = np.setdiff1d(
        records.discarded[~intervals.contains(hidden, records.discarded)], records.positions
    )
    visibility = callable_bases * kept_share(records.positions, discarded, start, end)
    if len(discarded):
        records.notes.append(
            f"{len(discarded):,} SNPs were discarded; the mutation rate is lowered by their local share."
        )
    estimated = None
    if not coverage.exhaustive and coverage.uncalled.any():
        # A SNP that was discarded for its missing calls has lowered the visibility already.
        passed = _subset(
            coverage, ~intervals.contains(hidden, coverage.left) & ~np.isin(coverage.left, discarded)
        )
        paired = missingness.has_called_pair(passed, own_masks)
        visibility *= kept_share(passed.left[paired], passed.left[~paired], start, end)
        estimated = missingness.estimate(_subset(passed, paired), own_masks, start, end)
    measured = missingness.measure(coverage, own_masks, callable_bases, records.positions)
    return visibility, missingness.combine(measured, estimated)


def _subset(coverage: Coverage, keep: np.ndarray) -> Coverage:
    return Coverage(coverage.left[keep], coverage.right[keep], coverage.uncalled[keep], coverage.exhaustive)


def _hide_calls(records: Records, own_masks: list[np.ndarray]) -> None:
    for haplotype, (individual, mask) in enumerate(zip(records.samples.owner, own_masks, strict=True)):
        if len(mask):
            masked = intervals.contains(mask, records.positions)
            records.calls[masked, haplotype] = MISSING
            if records.likelihoods is not None:
                records.likelihoods[masked, individual] = np.nan


def _unrecorded(records: Records, hidden: np.ndarray, start: int, end: int) -> np.ndarray:
    """The stretches without records that are uncallable rather than invariant."""
    coverage = records.coverage
    if coverage.exhaustive:
        return intervals.complement(intervals.union(np.column_stack([coverage.left, coverage.right])))
    gaps, doubtful = long_gaps(records, hidden, start, end)
    if len(gaps):
        records.notes.append(
            f"{_describe(gaps)} have far too few records for the diversity around them, and are uncallable."
        )
    if len(doubtful):
        records.notes.append(
            f"{_describe(doubtful)} have almost no records. Recent common ancestry can do that in this "
            "sample, so they count as callable; give --exclude if they were not."
        )
    return gaps


def _describe(gaps: np.ndarray) -> str:
    lengths = gaps[:, 1] - gaps[:, 0]
    left, right = gaps[lengths.argmax()]
    where = f"at {left:,.0f}-{right - 1:,.0f}"
    return f"{lengths.sum():,.0f} bases " + (
        f"in {len(gaps)} gaps (the longest {where})" if gaps[1:].size else where
    )
