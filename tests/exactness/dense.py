"""The forward pass as a dense HMM. Its states are whole trees, and its weights are the joint density's.

A rethreading holds fixed what the rest of the ARG sees. So the weight of a step is the sum over every event,
or every set of mutations, that the rest cannot tell from the old one.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from math import exp

import numpy as np

from tests.exactness import twins


@dataclass(frozen=True)
class Change:
    """One of the ARG's events, with the tree and the base nodes (number -> clade) before it."""

    position: float
    event: tuple  # slab, clade, level, target
    tree: tuple
    nodes: dict


def base_history(model, arg, base):
    """The ARG's changes, then one with no event at its end. Base nodes are numbered in order of birth."""
    trees = [tree for _, _, tree in twins.trees_of(model, arg)]
    nodes = dict(enumerate(trees[0].above(int(sample), base) for sample in np.flatnonzero(arg.levels > base)))
    changes, born = [], len(nodes)
    for (position, lineage, target, slab, level), tree in zip(arg.events.tolist(), trees, strict=False):
        clade, joined = tree.above(lineage, slab - 1), tree.above(target, level)
        changes.append(Change(position, (slab, clade, level, joined), tree, nodes))
        if slab <= base:
            nodes = {
                number: node | clade if level <= base and node & joined else node & ~clade
                for number, node in nodes.items()
            }
            if level > base:
                nodes[born], born = clade, born + 1
            nodes = {number: node for number, node in nodes.items() if node}
    return [*changes, Change(arg.end, None, trees[-1], nodes)]


class DensePass:
    def __init__(self, model, base):
        self.model, self.base, self.everyone = model, base, 2**model.num_haplotypes - 1
        self.moved = cache(lambda tree, clade, slab, level, target: tree.moved(clade, slab, level, target))
        self.own_jumps = cache(self.own_jumps)
        self.lowest_slab = cache(lambda tree, clade: 1 + [clade in part for part in tree.levels].index(True))

    def run(self, changes, number, witnessed, pinned):
        """Each level's probability at each candidate, and the last column, which is None after a death."""
        first = next(index for index, change in enumerate(changes) if number in change.nodes)
        self.thread = changes[first].nodes[number]
        self.begin(changes[first - 1] if first else changes[0], first > 0, pinned)
        stops = [(position, self.candidate, jump) for position, jump, _ in witnessed.candidates[:-1]]
        sites = self.model.evidence.sites
        stops += [(position, self.site, site) for site, position in enumerate(sites.positions)]
        self.held, self.rows = witnessed.held, []
        for index, change in enumerate(changes[first:], first):
            self.nodes, self.thread = change.nodes, change.nodes[number]
            self.travel_by(stops, change.position)
            if change.event is None:
                break
            if self.is_own(change.tree, *change.event[:2]):
                assert any(abs(change.position - at) < 1e-6 for at, _, _ in witnessed.candidates)
            elif number in changes[index + 1].nodes:
                self.spread(self.alike(change, self.after))
            else:
                self.spread(self.alike(change, self.level_while_dying))
                return [*self.rows, self.by_level(lambda level: level)], None
        return [*self.rows, self.by_level()], self.mass

    def begin(self, change, born, pinned):
        model, tree = self.model, change.tree
        self.position, self.mass = change.position if born else model.start, defaultdict(float)
        slab = change.event[0] if born else max(self.base, *model.bottoms[twins.members(self.thread)]) + 1
        for level, target, rate in twins.events_on(model, tree, slab, self.thread):
            state = self.after(tree, slab, self.thread, level, target)
            if born and level > self.base:
                self.mass[state] += rate
            elif not born and (state == tree or not pinned):
                self.mass[state] = exp(twins.log_tree_prior(model, state))

    def after(self, tree, slab, clade, level, target):
        return self.moved(tree, clade, self.lowest_slab(tree, clade), level, target)

    def state(self, tree):
        """The level at which the thread meets the rest, and the rest's clade there."""
        sample, top = twins.members(self.thread)[0], self.model.grid.top
        levels = range(self.base + 1, top)
        level = next((k for k in levels if tree.above(sample, k) != self.thread), top)
        return level, tree.above(sample, level) & ~self.thread

    def level_while_dying(self, tree, slab, clade, level, target):
        return level if target == self.thread and level > self.base else self.state(tree)[0]

    def by_level(self, level_of=None):
        levels = [level_of(key) if level_of else self.state(key)[0] for key in self.mass]
        sums = np.bincount(levels, list(self.mass.values()), self.model.grid.top + 1)[self.base + 1 :]
        return sums / sums.sum()

    def spread(self, transitions):
        mass, total = defaultdict(float), sum(self.mass.values())
        for tree, before in self.mass.items():
            for state, weight in transitions(tree):
                mass[state] += before / total * weight
        self.mass = mass

    def travel_by(self, stops, end):
        # A candidate at one of the thread's own events may be rounded to either side of it: both will do.
        due = sorted((stop for stop in stops if self.position <= stop[0] < end), key=lambda stop: stop[0])
        for position, act, argument in due:
            self.decay(position)
            act(argument)
        self.decay(end)

    def decay(self, position):
        layers = self.model.recombination, self.model.evidence.mutation
        rate = sum(np.diff(layer.cumulative([self.position, position]))[0] for layer in layers)
        self.spread(lambda tree: [(tree, exp(-rate * twins.tree_length(self.model, tree)))])
        self.position = position

    def is_own(self, tree, slab, clade):
        """Whether an event is the thread's, or its sister's where the rest is that one lineage."""
        if slab <= self.base:
            return False
        others = [part for part in tree.levels[slab - 1] if part & ~self.thread]
        return clade == self.thread or (len(others) == 1 and not self.thread & tree.waiting[slab])

    def seen(self, tree, slab, clade, level, target):
        """An event as the rest sees it. One that meets the thread runs on along the thread's path."""
        if level <= self.base:
            return clade, level, target
        joined = self.state(tree) if target == self.thread else (level, target & ~self.thread)
        return clade & ~self.thread if slab > self.base else clade, *joined

    def alike(self, change, outcome):
        slab, wanted = change.event[0], self.seen(change.tree, *change.event)
        return lambda tree: [
            (outcome(tree, slab, clade, level, target), rate)
            for clade in tree.entering(slab)
            for level, target, rate in twins.events_on(self.model, tree, slab, clade)
            if self.seen(tree, slab, clade, level, target) == wanted
        ]

    def own_jumps(self, tree, thread):
        rates = defaultdict(float)
        for slab, clade in twins.links(tree):
            if self.is_own(tree, slab, clade):
                for level, target, rate in twins.events_on(self.model, tree, slab, clade):
                    rates[self.after(tree, slab, clade, level, target)] += rate
        return rates

    def candidate(self, jump):
        self.rows.append(self.by_level())
        self.spread(
            lambda tree: [(tree, 1), *((to, jump * r) for to, r in self.own_jumps(tree, self.thread).items())]
        )

    def site(self, site):
        if site in self.held:  # otherwise no branch above the base mutates, wherever the thread joins
            root, groups = self.held[site]
            clades = [sum(self.nodes[number] for number in group) for group in groups]
            self.spread(lambda tree: [(tree, self.emission(tree, site, root, clades))])

    def seen_mutations(self, root, clades):
        """The rest's root allele and mutations, and how many mutations the thread takes away with it."""
        rest = self.everyone & ~self.thread
        kept = sorted(clade & rest for clade in clades if clade & rest not in (0, rest))
        return (root ^ (rest in clades), kept), len(clades) - len(kept)

    def emission(self, tree, site, old_root, old_clades):
        sites, sample = self.model.evidence.sites, twins.members(self.thread)[0]
        wanted, _ = self.seen_mutations(old_root, old_clades)
        likelihoods = twins.call_likelihoods(sites, site)[sample]
        if self.base:  # the allele at the thread's lower end is held
            likelihoods = np.eye(2)[(old_root + sum(clade >> sample & 1 for clade in old_clades)) % 2]
        possible = [
            branch
            for branch in twins.branches_of(self.model, tree)
            if branch.upper > self.model.grid.times[self.base]
            and branch.clade & ~self.thread in (0, self.everyone & ~self.thread, *wanted[1])
        ]
        total = 0.0
        for root, mutated, alleles, weight in twins.mutation_histories(sites, site, possible):
            seen, taken = self.seen_mutations(root, [branch.clade for branch in mutated])
            if seen == wanted and taken < 2:
                total += weight * likelihoods[alleles[sample]]
        return total
