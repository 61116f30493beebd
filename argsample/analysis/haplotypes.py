"""The names of a run's haplotypes, and choosing among them."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import tskit

from argsample.errors import InputError
from argsample.runs.posterior import ContigResult

Names = str | Sequence[str] | None
Grouping = str | Mapping[str, Sequence[str]]  # one of GROUPINGS, or each group's label and sample names
Groups = dict[str, np.ndarray]  # label -> sample nodes; no node is in two groups
GROUPINGS = ("population", "individual", "haplotype")


@dataclass(frozen=True)
class Haplotypes:
    """Three labels for each sample node."""

    names: tuple[str, ...]  # x_1, x_2 for a diploid x; a haploid keeps its own name
    individuals: tuple[str, ...]
    populations: tuple[str, ...]

    @classmethod
    def of(cls, result: ContigResult) -> Haplotypes:
        ts = result.draws[0].load()
        return cls(*zip(*(_labels(ts, node) for node in ts.samples()), strict=True))

    def choose(self, samples: Names = None, population: Names = None, fewest: int = 1) -> np.ndarray:
        """The sorted nodes that belong to one of `samples` and to one of the populations."""
        nodes = np.arange(len(self.names))
        if samples is not None:
            # An individual hides a haplotype of the same name.
            by_name = _nodes_by_label(self.names) | _nodes_by_label(self.individuals)
            nodes = _look_up("sample", samples, by_name)
        if population is not None:
            members = _look_up("population", population, _nodes_by_label(self.populations))
            nodes = np.intersect1d(nodes, members)
        if len(nodes) < fewest:
            raise InputError(
                f"The choice of samples leaves {len(nodes)} of the haplotypes, and this needs {fewest}. "
                "Widen it: a haplotype has to match both the samples and the population that are given."
            )
        return nodes

    def group(self, by: Grouping, chosen: np.ndarray) -> Groups:
        """The chosen nodes in groups, in the input's order. Groups left empty are dropped."""
        if not isinstance(by, str):
            groups = {label: self.choose(names) for label, names in by.items()}
        elif by in GROUPINGS:
            labels = (self.populations, self.individuals, self.names)[GROUPINGS.index(by)]
            groups = _nodes_by_label(labels)
        else:
            raise unknown("grouping", by, GROUPINGS)
        groups = {
            label: kept for label, nodes in groups.items() if len(kept := np.intersect1d(nodes, chosen))
        }
        for node, count in Counter(chain(*groups.values())).items():
            if count > 1:
                raise InputError(f"{self.names[node]!r} is in {count} groups. Keep it in one.")
        return groups

    def membership(self, *groups: np.ndarray) -> np.ndarray:
        """int32 [haplotypes]: which of the groups holds each node, or -1."""
        index = np.full(len(self.names), -1, dtype=np.int32)
        for group, nodes in enumerate(groups):
            index[nodes] = group
        return index


def pairs_of(groups: Groups, focal: str | None = None) -> list[tuple[str, str]]:
    """Each two groups, and each group of several haplotypes with itself; or only those with `focal`."""
    labels = list(groups)
    if focal is None:
        pairs = [(first, second) for i, first in enumerate(labels) for second in labels[i:]]
    elif focal in groups:
        pairs = [(focal, second) for second in labels]
    else:
        raise unknown("group", focal, labels)
    pairs = [(first, second) for first, second in pairs if first != second or len(groups[first]) > 1]
    if not pairs:
        raise InputError("The groups hold no pair of haplotypes. Widen the choice of samples or the groups.")
    return pairs


def count_pairs(groups: Groups, first: str, second: str) -> int:
    size = len(groups[first])
    return size * (size - 1) // 2 if first == second else size * len(groups[second])


def restrict(ts: tskit.TreeSequence, nodes: np.ndarray) -> tskit.TreeSequence:
    """The history of the nodes, which become 0, 1, ... Sites keep their ids."""
    if len(nodes) == ts.num_samples:
        return ts
    return ts.simplify(nodes, filter_sites=False, record_provenance=False)


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    choices = list(known)
    nearest = difflib.get_close_matches(str(name), choices, n=10, cutoff=0)
    listed = ", ".join(map(repr, nearest)) + (", ..." if len(choices) > len(nearest) else "")
    return InputError(f"There is no {kind} {name!r}. Choose from: {listed}.")


def _labels(ts: tskit.TreeSequence, node: int) -> tuple[str, str, str]:
    individual = ts.individual(ts.nodes_individual[node])
    name = individual.metadata["name"]
    own_name = name if len(individual.nodes) == 1 else f"{name}_{node - individual.nodes[0] + 1}"
    return own_name, name, ts.population(ts.nodes_population[node]).metadata["name"]


def _nodes_by_label(labels: Sequence[str]) -> Groups:
    nodes: dict[str, list[int]] = {}
    for node, label in enumerate(labels):
        nodes.setdefault(label, []).append(node)
    return {label: np.array(members) for label, members in nodes.items()}


def _look_up(kind: str, names: str | Sequence[str], known: Groups) -> np.ndarray:
    nodes: set[int] = set()
    for name in [names] if isinstance(names, str) else names:
        if name not in known:
            raise unknown(kind, name, known)
        nodes.update(known[name])
    return np.array(sorted(nodes), dtype=int)
