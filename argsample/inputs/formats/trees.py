"""Tree sequences as a source of genotypes. Their genealogy is not used."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np

from argsample.data import Samples
from argsample.errors import InputError
from argsample.inputs import intervals
from argsample.inputs.calls import MAX_ALLELES, check_size
from argsample.inputs.files import FilePath, truncated
from argsample.inputs.records import Coverage, Records, Request
from argsample.inputs.samples import DEFAULT_POPULATION, select_samples

if TYPE_CHECKING:
    import tskit


def load_tree_sequence(path: FilePath, compressed: bool) -> tskit.TreeSequence:
    try:
        if compressed:
            from tszip import load
        else:
            from tskit import load
    except ImportError as error:
        raise InputError(f"{path} needs the tszip package. Run: pip install '.[tszip]'") from error
    try:
        return load(path)
    except Exception as error:  # kastore, zipfile, zarr and the codecs each raise their own
        raise truncated(path, f"it does not load as a tree sequence ({error})") from error


def read_tree_sequence(trees: tskit.TreeSequence, source: str, request: Request) -> Records:
    available, nodes = _samples(trees, source)
    selection = select_samples(source, available, request)
    nodes = nodes[selection.haplotypes]
    wanted = range(trees.num_sites)[request.within(trees.sites_position)]
    check_size(source, len(wanted) * len(nodes))
    calls = np.empty((len(wanted), len(nodes)), dtype=np.int8)
    alleles: list[tuple[str, ...]] = []
    if wanted:
        variants = trees.variants(samples=nodes, left=trees.sites_position[wanted[0]], copy=False)
        for row, variant in zip(calls, variants, strict=False):
            row[:] = variant.genotypes
            alleles.append(tuple(allele for allele in variant.alleles if allele is not None))
    records = Records(
        source,
        request.contig_name,
        selection.samples,
        trees.sites_position[wanted.start : wanted.stop].copy(),
        alleles,
        calls,
        _coverage(trees, nodes, source),
        contig_start=0,
        contig_end=math.ceil(trees.sequence_length),
        ancestral=np.array([each[0] for each in alleles], dtype=str) if request.own_ancestral else None,
        other_samples=selection.others,
        notes=selection.notes,
    )
    is_snp = {each: not _is_indel(each) and len(each) <= MAX_ALLELES for each in set(alleles)}
    records.keep_sites(np.array([is_snp[each] for each in alleles], dtype=bool), "not a SNP")
    return records


def _is_indel(alleles: tuple[str, ...]) -> bool:
    """Alleles that are not DNA, such as SLiM's, stand for point mutations."""
    is_dna = re.fullmatch("[ACGTN*-]*", "".join(alleles).upper())
    return bool(is_dna) and any(len(allele) != 1 or allele in "*-" for allele in alleles)


def _name(metadata: Any) -> str | None:
    keys = ("name", "sample_id", "variant_data_sample_id", "individual_id")
    names = [metadata[key] for key in keys if key in metadata] if isinstance(metadata, dict) else []
    return str(names[0]) if names else None


def _samples(trees: tskit.TreeSequence, source: str) -> tuple[Samples, np.ndarray]:
    """The individuals, and their sample nodes in the order of the haplotypes."""
    groups: dict[int, list[int]] = defaultdict(list)
    for node in trees.samples().tolist():
        individual = int(trees.nodes_individual[node])
        groups[individual if individual >= 0 else -1 - node].append(node)
    if not groups:
        raise InputError(f"{source} has no sample nodes. Give a tree sequence with samples.")
    names = [
        (_name(trees.individual(individual).metadata) if individual >= 0 else None) or f"tsk_{index}"
        for index, individual in enumerate(groups)
    ]
    first = [group[0] for group in groups.values()]
    ages = trees.nodes_time[first]
    if ages.min() < 0 or (ages.any() and trees.time_units not in ("generations", "unknown", "ticks")):
        raise InputError(
            f"{source} has samples from time {ages.min():g} to {ages.max():g}, in units of "
            f"'{trees.time_units}'. Rescale its times to generations before the present."
        )
    labels = {row.id: _name(row.metadata) or f"pop_{row.id}" for row in trees.populations()}
    populations = tuple(labels.get(each, DEFAULT_POPULATION) for each in trees.nodes_population[first])
    ploidy = np.array([len(group) for group in groups.values()])
    return Samples(tuple(names), ploidy, populations, ages), np.concatenate(list(groups.values()))


def _coverage(trees: tskit.TreeSequence, nodes: np.ndarray, source: str) -> Coverage:
    """A sample is uncalled where no edge touches it."""
    ends = np.concatenate([trees.edges_child, trees.edges_parent])
    touching = np.flatnonzero(np.isin(ends, nodes))
    if not len(touching):
        raise InputError(f"{source} has no edges above its samples, so nothing is callable. Give its trees.")
    touching = touching[np.argsort(ends[touching], kind="stable")]
    spans = np.column_stack([trees.edges_left, trees.edges_right])[touching % trees.num_edges]
    bounds = np.searchsorted(ends[touching], [nodes, nodes + 1]).T
    attached = [intervals.union(spans[first:last]) for first, last in bounds]
    cuts = np.unique(np.concatenate(attached))
    uncalled = np.column_stack([~intervals.contains(own, cuts[:-1]) for own in attached])
    return Coverage(cuts[:-1], cuts[1:], np.packbits(uncalled, axis=1), exhaustive=True)
