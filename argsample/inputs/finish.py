"""The step that all formats share: from a reader's records to a data set."""

from __future__ import annotations

import numpy as np

from argsample.data import MISSING, Dataset
from argsample.inputs import ploidy
from argsample.inputs.callability import apply_callability
from argsample.inputs.calls import drop_unseen_alleles
from argsample.inputs.loci import check_not_targeted
from argsample.inputs.masks import Masks
from argsample.inputs.misfits import note_misfits
from argsample.inputs.records import Records, UnusableContig
from argsample.inputs.region import Region
from argsample.inputs.span import check_not_crowded, choose_span
from argsample.inputs.thinning import check_not_thinned, note_low_depth


def finish(records: Records, region: Region | None, masks: Masks, variant_fraction: float | None) -> Dataset:
    if records.samples.num_haplotypes < 2:
        raise UnusableContig(f"{records.place} has one haplotype. A genealogy needs at least two.")
    check_not_crowded(records)
    if variant_fraction is None:
        check_not_targeted(records, masks)
    start, end, flanks = choose_span(records, region)
    visibility, missingness = apply_callability(records, masks, start, end, flanks)
    tally = {"used": len(records.positions)} | dict(+records.tally)
    if not visibility.total > 0:
        counts = "; ".join(f"{reason}: {count:,}" for reason, count in tally.items())
        raise UnusableContig(
            f"{records.place} has no base in {start:,}-{end - 1:,} at which a variant could be seen "
            f"(records {counts}). Check the masks, the region, the FILTER column and the missing calls."
        )
    records.alleles = drop_unseen_alleles(records.calls, records.alleles)
    phase_sets = ploidy.phase_sets(records)
    if variant_fraction is None:
        check_not_thinned(records)
        note_low_depth(records)
    else:
        visibility *= variant_fraction
    ancestral = _ancestral_indices(records)
    note_misfits(records, visibility)
    return Dataset(
        contig=records.contig,
        start=start,
        end=end,
        sequence_length=float(records.contig_end or end),
        samples=records.samples,
        positions=records.positions,
        alleles=records.alleles,
        calls=records.calls,
        visibility=visibility,
        missingness=missingness,
        phase_sets=phase_sets,
        genotype_likelihoods=records.likelihoods,
        ancestral=ancestral,
        tally=tally,
        notes=tuple(records.notes),
    )


def _ancestral_indices(records: Records) -> np.ndarray | None:
    if records.ancestral is None:
        return None
    pairs = zip(records.ancestral.tolist(), records.alleles, strict=True)
    indices = np.array(
        [alleles.index(base) if base in alleles else MISSING for base, alleles in pairs], np.int8
    )
    records.notes.append(
        f"The ancestral allele is known at {np.sum(indices != MISSING):,} of {len(indices):,} sites. "
        "The others are unpolarised."
    )
    return indices
