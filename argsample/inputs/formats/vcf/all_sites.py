"""Telling an all-sites VCF or gVCF from one of variants alone."""

from __future__ import annotations

import numpy as np

from argsample.errors import InputError
from argsample.inputs.calls import spread_rows
from argsample.inputs.records import Records

LEAST_RUN = 1.5  # the mean length of the runs of recorded bases: scattered records seldom touch
CALLED_BESIDE = 0.85  # the calls beside SNPs over those at them, at least
MOST_SITES = 2000


def settle_all_sites(records: Records, reference_bases: int, num_snps: int) -> None:
    coverage = records.coverage
    runs = 1 + int(np.sum(coverage.left[1:] > coverage.right[:-1]))
    if reference_bases <= max(LEAST_RUN * runs, num_snps):
        return
    coverage.exhaustive = True
    records.notes.append("The file has records for invariant bases, so a base with no record is uncallable.")
    sites = spread_rows(records.positions, MOST_SITES)
    at, before, after = (_calls_at(records, sites + step) for step in (0, -1, 1))
    if (haplotypes := records.samples.num_haplotypes) > 2:  # a SNP has a called carrier, by necessity
        at = round((at - 2 * len(sites)) * haplotypes / (haplotypes - 2))
    if at > 0 and (share := (before + after) / (2 * at)) < CALLED_BESIDE - len(sites) ** -0.5:
        raise InputError(
            f"{records.place}: the bases beside SNPs have only {share:.0%} as many calls as the SNPs, so a "
            "filter may have hit invariant records and spared variants. Ages could be far too old. Filter "
            "by depth and not by QUAL or GQ. If you did, give the variants alone, with --include for the "
            "callable bases."
        )


def _calls_at(records: Records, positions: np.ndarray) -> int:
    coverage, haplotypes = records.coverage, records.samples.num_haplotypes
    rows = coverage.left.searchsorted(positions, "right") - 1
    rows = rows[(rows >= 0) & (positions < coverage.right[rows])]
    return len(rows) * haplotypes - int(np.unpackbits(coverage.uncalled[rows], axis=1).sum())
