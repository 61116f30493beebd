"""The stretch of a contig that a data set covers."""

from __future__ import annotations

import math

import numpy as np

from argsample.errors import InputError
from argsample.inputs import intervals
from argsample.inputs.records import Records
from argsample.inputs.region import Region

SHORT_FLANK = 100  # in mean spacings between records
CROWDED_SHARE, LEAST_CROWDED = 0.2, 10  # of sites that share a base


def choose_span(records: Records, region: Region | None) -> tuple[int, int, np.ndarray]:
    """The start, the end, and the flanks inside them about which the input says nothing."""
    region = region or Region(records.contig)
    coverage = records.coverage
    low, high = records.contig_start, records.contig_end
    if records.whole and high is not None:
        first, last, reach = low, high, 0.0
    elif len(coverage.left):
        first, last = max(math.floor(coverage.left[0]), low), max(math.ceil(coverage.right.max()), low + 1)
        count = len(records.positions) if coverage.exhaustive else len(coverage.left)
        reach = SHORT_FLANK * (last - first) / max(count, 1)
    elif region.end is not None:
        first, last, reach = low, region.end + 1, 0.0
    else:
        raise InputError(
            f"{records.place} has no records and no stated length. "
            "If it has no variants, give its extent with --region CHR:START-END."
        )
    start = low if first - low <= reach else first
    end = high if high is not None and high - last <= reach else last
    if region.start is not None:
        start = first = max(region.start, low)
    if region.end is not None:
        end = last = min(region.end + 1, high or region.end + 1)
    if start >= end:
        raise InputError(
            f"The region {region} lies outside {records.place}. "
            f"Choose one within {low:,}-{(high or end) - 1:,}."
        )
    if start > (region.start or start) or end <= (region.end or 0):
        records.notes.append(f"The region is cut to {start:,}-{end - 1:,}, where the input's contig lies.")
    if not (records.whole or coverage.exhaustive or region.end):
        records.notes.append(
            f"Bases count as callable from the first record to the last, {first:,}-{last - 1:,}. "
            "Give --region with coordinates to set other ends."
        )
    return start, end, intervals.union([start, first], [last, end])


def check_not_crowded(records: Records) -> None:
    """Continuous positions may be in any unit, but trees change only at whole ones."""
    crowded = np.count_nonzero(np.diff(np.floor(records.positions)) == 0)
    if crowded > max(LEAST_CROWDED, CROWDED_SHARE * len(records.positions)):
        raise InputError(
            f"{records.place}: {crowded:,} sites share a unit of length with another. "
            "Multiply the positions so that a unit is one base, and divide the rates alike."
        )
