"""Input for CLUES2: the coalescence times at each site, and the history that they were drawn under."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import tskit

from argsample.analysis.alleles import SiteAlleles
from argsample.analysis.exports.clues_times import SplitTree, split_tree, times_lines
from argsample.analysis.files import file_name, refuse_if_used, staged, write_lines
from argsample.analysis.haplotypes import Haplotypes, Names, restrict
from argsample.analysis.over_draws import batches, gather
from argsample.analysis.sampler_model import mean_history, recorded_scale
from argsample.analysis.stretches import Stretch, only_stretch
from argsample.analysis.table import Table
from argsample.data import Steps
from argsample.errors import InputError
from argsample.runs.posterior import ContigResult, Posterior

_OVERHEAD_OF_A_TREE = 50  # Python's objects, counted in floats


def export_clues(
    posterior: Posterior,
    folder: str | Path,
    *,
    positions: Sequence[int] | Mapping[int, str | None] = (),
    samples: Names = None,
    population: Names = None,
    region: str | None = None,
) -> Table:
    """Writes CONTIG_POSITION_times.txt for each site, CONTIG.coal, and sites.tsv, which it also returns.

    Takes the sites at `positions`, or else all in `region`. A mapping gives each position's derived allele,
    which is otherwise the one that is least often ancestral. Draws in which its carriers are not a clade
    are left out. A site that CLUES2 cannot use has no file, and is an error if it was asked for by position.

    CLUES2 takes the draws' prior to be the one history in the .coal file. That is so given a local time scale
    of 1 at the site, so other draws are left out too. It is an error if they are more than half.
    """
    stated = dict(positions) if isinstance(positions, Mapping) else dict.fromkeys(positions)
    if not stated and region is None:
        raise InputError(
            "No sites are chosen for CLUES2. Give their positions, or a region to take all in it."
        )
    refuse_if_used(Path(folder))  # two exports would share file names, and one table
    stretch = only_stretch(posterior, region)
    result = stretch.result
    nodes = Haplotypes.of(result).choose(samples, population, fewest=3)
    sites = _sites(stretch, list(stated))
    with staged(Path(folder)) as stage:
        table = Table.stack(
            _write_sites(stage, result, SiteAlleles(result.alleles, sites[rows]), nodes, stated)
            for rows in batches(len(sites), len(result) * (len(nodes) + _OVERHEAD_OF_A_TREE))
        )
        unusable = table["position"][table["draws"] == 0]
        if len(unusable) == len(table) or (stated and len(unusable)):
            raise InputError(
                f"CLUES2 cannot use the site at {result.contig}:{unusable[0]}. It needs two alleles, and "
                "draws in which the derived one's carriers are a clade that leaves out two or more of the "
                "haplotypes. Choose other sites or samples, or state the other allele as derived."
            )
        write_lines(stage / f"{file_name(result.contig)}.coal", _coal_lines(mean_history(result.trace)))
        write_lines(stage / "sites.tsv", table.lines())
    return table


def _sites(stretch: Stretch, positions: list[int]) -> np.ndarray:
    ts = stretch.result.draws[0].load()
    sites = stretch.sites(ts)
    known = ts.sites_position[sites]
    if not len(sites):
        raise InputError(f"The run has no site in {stretch}. Widen the region.")
    for position in np.setdiff1d(positions, known):
        nearest = known[np.abs(known - position).argmin()]
        raise InputError(f"The run has no site at {position} in {stretch}. The nearest is at {nearest:.0f}.")
    return sites[np.isin(known, positions)] if positions else sites


def _derived_alleles(
    result: ContigResult, alleles: SiteAlleles, stated: list[str | None], positions: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The index of each site's derived allele, and the share of draws in which it is not ancestral."""
    ancestral = gather(result, alleles.ancestral)
    derived = (np.mean(ancestral == 0, axis=0) >= np.mean(ancestral == 1, axis=0)).astype(int)
    for row, (allele, listed) in enumerate(zip(stated, alleles.listed, strict=True)):
        if allele in listed:
            derived[row] = listed.index(allele)
        elif allele is not None:
            raise InputError(
                f"The site at {positions[row]} has no allele {allele}. It has {', '.join(listed)}."
            )
    return derived, np.mean(ancestral != derived, axis=0)


def _write_sites(
    stage: Path, result: ContigResult, alleles: SiteAlleles, nodes: np.ndarray, stated: dict[int, str | None]
) -> Table:
    positions = result.draws[0].load().sites_position[alleles.sites].astype(int).tolist()
    derived, chances = _derived_alleles(result, alleles, [stated.get(at) for at in positions], positions)
    is_biallelic = np.array([len(listed) == 2 for listed in alleles.listed])
    trees: list[list[SplitTree]] = [[] for _ in positions]
    frequencies, rescaled = np.zeros((2, len(positions)))
    for whole in result:
        is_rescaled = recorded_scale(whole).at(positions) != 1
        rescaled += is_rescaled
        ts = restrict(whole, nodes)
        carriers = alleles.calls(ts) == derived[:, None]
        ages = ts.nodes_time[: len(nodes)]
        frequencies += carriers[:, ages == ages.min()].mean(axis=1)
        tree = tskit.Tree(ts)
        for row in np.flatnonzero(is_biallelic & ~is_rescaled):
            tree.seek(positions[row])
            if split := split_tree(tree, carriers[row]):
                trees[row].append(split)
    if rescaled.max() > len(result) / 2:
        raise InputError(
            f"At {result.contig}:{positions[rescaled.argmax()]} the local time scale differs from 1 in "
            f"{rescaled.max():.0f} of {len(result)} draws, as it does in a sweep. CLUES2 weighs draws "
            "against one neutral history, and would give a wrong selection coefficient. "
            "Sample again, into a new folder, with --no-local-scale."
        )

    trees = [_with_the_usual_ancient_tips(splits) for splits in trees]
    names = [f"{file_name(result.contig)}_{position}_times.txt" for position in positions]
    for name, splits in zip(names, trees, strict=True):
        if splits:
            write_lines(stage / name, times_lines(splits))
    return Table.of(
        contig=result.contig,
        position=positions,
        derived=alleles.states[np.arange(len(derived)), derived],
        p_derived=chances,
        frequency=frequencies / len(result),
        draws=[len(splits) for splits in trees],
        file=[name if splits else "." for name, splits in zip(names, trees, strict=True)],
    )


def _with_the_usual_ancient_tips(splits: list[SplitTree]) -> list[SplitTree]:
    """A file says once which ancient tips are derived, but imputed calls can differ between draws."""
    usual = [ages for ages, _ in Counter(split.ancient_ages for split in splits).most_common(1)]
    return [split for split in splits if split.ancient_ages in usual]


def _coal_lines(history: Steps) -> Iterator[str]:
    """CLUES2 reads 1 / rate as the haploid size, 2N."""
    starts, rates = history.edges[:-1], 0.5 / history.values
    # CLUES2 ignores the last rate, so one more epoch keeps the oldest real one.
    yield "argsample"
    yield " ".join(f"{time:.10g}" for time in [*starts, max(1e8, 2 * starts[-1])])
    yield " ".join(f"{rate:.10g}" for rate in [0, 0, *rates, rates[-1]])
