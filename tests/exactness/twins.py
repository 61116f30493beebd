"""The joint density, term by term as it is defined."""

from functools import lru_cache
from itertools import combinations, pairwise
from math import log, prod

import numpy as np

from argsample.model.simulate import Tree, first_tree, local_trees
from argsample.model.sites import CERTAIN


def members(clade):
    return [sample for sample in range(clade.bit_length()) if clade >> sample & 1]


def trees_of(model, arg):
    return list(local_trees(arg, model.grid, model.evidence.ages))


def tree_at(trees, position):
    return next(tree for left, _, tree in reversed(trees) if left <= position)


def branches_of(model, tree):
    return tree.branches(model.grid.times.tolist(), model.evidence.ages.tolist())


def root_level(tree):
    return next(level for level, clades in enumerate(tree.levels) if len(clades) == 1)


def meeting_level(tree, first, second):
    return next(level for level in range(len(tree.levels)) if tree.above(first, level) >> second & 1)


@lru_cache(maxsize=4096)
def rises(grid, tree, slab):
    """(level, node) -> the chance that one more lineage, rising in the slab, joins there."""
    chances, reaching = {}, 1.0
    for level in range(slab, grid.top + 1):
        entering, nodes, tanh = tree.entering(level), tree.nodes(level), float(grid.tanh[level])
        m, b = len(entering), len(nodes)
        denominator = tanh**2 * (m**2 - 1) + 3 * tanh * m + 3
        for node in nodes:
            children = sum(1 for clade in entering if clade & node)
            chances[level, node] = reaching * (children + 1) * (tanh**2 * (m - b) + 3 * tanh) / denominator
        reaching *= (tanh**2 * (b**2 - 1) - 3 * tanh * b + 3) / denominator
    return chances


def link_length(model, clade, slab):
    return model.grid.times[slab] - max(model.grid.times[slab - 1], *model.evidence.ages[members(clade)])


def links(tree):
    """The slab and the clade of each lineage that can recombine."""
    return [(slab, clade) for slab in range(1, root_level(tree) + 1) for clade in tree.entering(slab)]


def events_on(model, tree, slab, clade):
    """The level, the target and the rate over r of each event on one lineage."""
    length = link_length(model, clade, slab)
    return [(*joined, length * chance) for joined, chance in rises(model.grid, tree, slab).items()]


def log_tree_prior(model, tree):
    """The samples are added one by one."""
    partial, total = Tree.empty(model.grid, model.evidence.ages), 0.0
    for sample, bottom in enumerate(model.bottoms.tolist()):
        earlier = [tree.above(sample, level) % (1 << sample) for level in range(model.grid.top + 1)]
        level, target = next((pair for pair in enumerate(earlier) if pair[1]), (model.grid.top, 0))
        total += log(rises(model.grid, partial, bottom + 1)[level, target])
        partial = partial.moved(1 << sample, 0, level, target)
    return total


def tree_length(model, tree):
    return sum(branch.length for branch in branches_of(model, tree))


def log_prior(model, arg):
    total = log_tree_prior(model, first_tree(arg, model.grid, model.evidence.ages))
    trees = trees_of(model, arg)
    for (position, lineage, target, slab, level), (*_, tree) in zip(arg.events.tolist(), trees, strict=False):
        length = link_length(model, tree.above(lineage, slab - 1), slab)
        chance = rises(model.grid, tree, slab)[level, tree.above(target, level)]
        total += log(model.recombination.at(position) * length * chance)
    for left, right, tree in trees:
        total -= np.diff(model.recombination.cumulative([left, right]))[0] * tree_length(model, tree)
    return total


def mutation_hazard(model, tree, position):
    """Visible mutations for each base: those with a called sample on each side."""
    uncalled, missingness = np.zeros(model.num_haplotypes), model.evidence.missingness
    if missingness is not None:
        uncalled = missingness.share[missingness.edges.searchsorted(position, "right") - 1].astype(float)
    visible = 0.0
    for branch in branches_of(model, tree):
        inside = members(branch.clade)
        visible += branch.length * (1 - uncalled[inside].prod()) * (1 - np.delete(uncalled, inside).prod())
    return visible * model.evidence.mutation.at(position)


def rate_edges(model):
    layers = [model.recombination, model.evidence.mutation, model.evidence.missingness]
    return {edge for layer in layers if layer for edge in layer.edges.tolist()}


def call_likelihoods(sites, site):
    """[sample, allele]"""
    calls = sites.calls[site].astype(float)
    odds = np.where(np.abs(calls) == CERTAIN, 0, 10 ** (-np.abs(calls) / 10))
    return np.column_stack([np.where(calls > 0, odds, 1), np.where(calls < 0, odds, 1)])


def root_prior(sites, site):
    return np.array([1, sites.root_odds[site]]) / (1 + sites.root_odds[site])


def log_site_likelihood(sites, site, branches):
    """Felsenstein's sum, in logarithms."""
    with np.errstate(divide="ignore"):
        messages = {1 << i: row for i, row in enumerate(np.log(call_likelihoods(sites, site)))}
    for branch in branches:
        inside = sum(messages.pop(clade) for clade in list(messages) if clade & branch.clade)
        messages[branch.clade] = np.logaddexp(inside, inside[::-1] + log(sites.rates[site] * branch.length))
    return np.logaddexp(*(np.log(root_prior(sites, site)) + sum(messages.values())))


def mutation_histories(sites, site, branches):
    """Each root allele and set of mutated branches, with the samples' alleles and the prior weight."""
    samples = range(sites.calls.shape[1])
    for count in range(len(branches) + 1):
        for mutated in combinations(branches, count):
            weight = prod(sites.rates[site] * branch.length for branch in mutated)
            flips = np.array([sum(branch.clade >> i & 1 for branch in mutated) for i in samples])
            for root, prior in enumerate(root_prior(sites, site)):
                yield root, mutated, (root + flips) % 2, prior * weight


def log_likelihood(model, arg):
    trees, sites, total = trees_of(model, arg), model.evidence.sites, 0.0
    for left, right in pairwise(sorted(rate_edges(model) | {left for left, _, _ in trees})):
        total -= (right - left) * mutation_hazard(model, tree_at(trees, left), left)
    for site, position in enumerate(sites.positions):
        total += log_site_likelihood(sites, site, branches_of(model, tree_at(trees, position)))
    return total
