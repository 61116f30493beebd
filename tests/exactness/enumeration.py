"""The exact posterior of a tiny model, from the twins.

Along the genome the local tree is a Markov chain on a few hundred states, so a posterior mean is a product of
matrix exponentials.
"""

from functools import cache
from itertools import combinations, pairwise, product

import numpy as np

from argsample.model.arg import ARG
from argsample.model.simulate import Tree, first_tree
from tests.exactness import twins
from tests.exactness.models import with_sites

PROBES = (0, 0.32, 0.68, 1)  # as shares of the span


class Space:
    """All trees on a model's grid, and the events between them.

    An ARG is measured by its events in each slab and in each step of the recombination rate, and by some
    features of its tree at each probe.
    """

    def __init__(self, model):
        self.model, top = model, model.grid.top
        star = Tree.empty(model.grid, model.evidence.ages)
        for sample in range(model.num_haplotypes):
            star = star.moved(1 << sample, 0, top, 0)
        self.trees, self.index, found = [star], {star: 0}, []
        for source, tree in enumerate(self.trees):
            for slab, clade in twins.links(tree):
                for level, target, rate in twins.events_on(model, tree, slab, clade):
                    after = tree.moved(clade, slab, level, target)
                    if self.index.setdefault(after, len(self.trees)) == len(self.trees):
                        self.trees.append(after)
                    found.append((slab - 1, source, self.index[after], rate))
        *places, rates = zip(*found, strict=True)
        self.slab_rates = np.zeros((top, len(self.trees), len(self.trees)))
        np.add.at(self.slab_rates, tuple(places), rates)
        self.rates = self.slab_rates.sum(axis=0)
        self.prior = np.exp([twins.log_tree_prior(model, tree) for tree in self.trees])
        self.features = np.array([self._features(tree) for tree in self.trees])
        self.probes = [model.start + share * (model.end - model.start) for share in PROBES]
        self._first, self._after = cache(self._first), cache(self._after)

    def _features(self, tree):
        pairs = combinations(range(self.model.num_haplotypes), 2)
        return [
            twins.tree_length(self.model, tree),
            twins.root_level(tree),
            *(twins.meeting_level(tree, *pair) for pair in pairs),
            *(len(clades) for clades in tree.levels[1:-1]),
        ]

    def _first(self, parents, levels):
        arg = ARG(0, 0, np.frombuffer(parents, np.int32), np.frombuffer(levels, np.int32), None)
        return self.index[first_tree(arg, self.model.grid, self.model.evidence.ages)]

    def _after(self, index, event):
        return self.index[self.trees[index].after(*event)]

    def measure(self, args):
        """[ARGs, statistics]"""
        probed = []
        for arg in args:
            index = self._first(arg.parents.tobytes(), arg.levels.tobytes())
            row = [index] * len(self.probes)
            for event in arg.events.tolist():
                index = self._after(index, event[1:])
                row = [index if event[0] <= at else old for at, old in zip(self.probes, row, strict=True)]
            probed.append(row)
        events = ARG.joined(args).events
        owners = np.repeat(np.arange(len(args)), [len(arg.events) for arg in args])
        top, edges = self.model.grid.top, self.model.recombination.edges
        counts = np.zeros((len(args), top + len(edges) - 1))
        np.add.at(counts, (owners, events["slab"] - 1), 1)
        np.add.at(counts, (owners, top + edges[1:-1].searchsorted(events["position"], "right")), 1)
        return np.column_stack([counts, self.features[np.array(probed)].reshape(len(args), -1)])

    def posterior_means(self, model):
        """Of the statistics, then of whether each phase set is swapped. `model` has this space's trees."""
        phasing = model.evidence.sites.phasing
        totals = 0
        for swaps in product([0, 1], repeat=phasing.sets.max() + 1 if phasing else 0):
            calls = model.evidence.sites.calls.copy()
            for pair in np.flatnonzero(np.take(swaps, phasing.sets)) if phasing else ():
                two = calls[phasing.sites[pair], phasing.haplotypes[pair] :][:2]
                two[:] = two[::-1].copy()
            sums = self._sums(with_sites(model, calls=calls))
            totals += np.append(sums, sums[0] * np.array(swaps))
        return totals[1:] / totals[0]

    def _sums(self, model):
        """The likelihood, then its product with the posterior mean of each statistic."""
        sites, top, width = model.evidence.sites, model.grid.top, self.features.shape[1]
        first_probe = top + len(model.recombination.edges)
        rows = np.zeros((first_probe + width * len(self.probes), len(self.trees)))
        rows[0] = self.prior
        branches = [twins.branches_of(model, tree) for tree in self.trees]
        stops = sorted({*twins.rate_edges(model), *sites.positions.tolist(), *self.probes})
        for left, right in pairwise([*stops, None]):
            if left in self.probes:
                start = first_probe + width * self.probes.index(left)
                rows[start : start + width] = rows[0] * self.features.T
            for site in np.flatnonzero(sites.positions == left):
                rows *= np.exp([twins.log_site_likelihood(sites, site, own) for own in branches])
            if right is not None:
                rows = self._carry(model, rows, left, right)
        return rows.sum(axis=1)

    def _carry(self, model, rows, left, right):
        """By Taylor's series, in steps short enough that it does not cancel."""
        r, top = model.recombination.at(left), model.grid.top
        step_row = top + model.recombination.edges.searchsorted(left, "right")
        hazards = r * self.rates.sum(axis=1) + [twins.mutation_hazard(model, t, left) for t in self.trees]
        generator = r * self.rates - np.diag(hazards)
        steps = int(hazards.max() * (right - left) / 2) + 1
        for _ in range(steps):
            term = rows
            for order in range(1, 20):
                counted, term = r * term[0] @ self.slab_rates, term @ generator
                term[1 : top + 1] += counted
                term[step_row] += counted.sum(axis=0)
                term *= (right - left) / steps / order
                rows = rows + term
        return rows
