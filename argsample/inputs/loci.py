"""Noticing variants from many short loci, whose invariant bases the input does not state."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from argsample.errors import InputError
from argsample.inputs import intervals
from argsample.inputs.masks import Masks
from argsample.inputs.records import Records

LEAST_SITES = 200
# The long spacings between variants over the short ones. That is 10 to 40 in whole genomes, 90 in heavily
# filtered ones, and over 300 in exomes and RAD data.
SPACINGS, MOST_CONTRAST = (0.25, 0.9), 200
SHORTEST_SPACING = 10  # bases: closer variants often arise together
FEW_RECORDS, MANY_CONTIGS = 8, 20


def check_not_targeted(records: Records, masks: Masks) -> None:
    """Spacings count only the bases that the masks leave."""
    if records.whole or records.coverage.exhaustive or len(records.positions) < LEAST_SITES:
        return
    own = masks.of_haplotypes(records.contig, records.samples)
    masked = intervals.union(masks.uncallable(records.contig), intervals.in_all_but_one(own))
    places = records.coverage.left
    ruler = intervals.zero_inside(masked, places[0], places[-1] + 1)
    spacings = np.sort(np.diff(ruler.cumulative(places[ruler.at(places) > 0])))
    if len(spacings) < LEAST_SITES:
        return
    short, long = spacings[(np.array(SPACINGS) * len(spacings)).astype(int)]
    if long > MOST_CONTRAST * max(short, SHORTEST_SPACING):
        raise InputError(
            f"{records.place} has its variants in tight clusters far apart, as from exome capture or RAD "
            "sequencing. With the bases between them taken as invariant, ages would be far too young. Give "
            "the sequenced stretches with --include, or use an all-sites VCF. If those bases "
            "are accounted for, give --variant-fraction 1."
        )


def check_not_fragments(contigs: Sequence[Records]) -> None:
    """A contig counts from its first record to its last, which for k records is (k - 1) / (k + 1) of it."""
    counts = np.array([len(c.coverage.left) for c in contigs if not (c.whole or c.coverage.exhaustive)])
    few = counts[counts < FEW_RECORDS]
    if len(few) >= MANY_CONTIGS and 2 * few.sum() > counts.sum():
        raise InputError(
            f"{contigs[0].source} has most of its variants on {len(few):,} contigs with under {FEW_RECORDS} "
            "records each. Their invariant ends and the contigs without variants are unknown, so ages would "
            "be far too old. Use an all-sites VCF or a gVCF, keep only the longer contigs, or give --region."
        )
