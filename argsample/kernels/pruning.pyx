"""Felsenstein's sum at one site, and a draw of the branches that mutate."""

from libc.math cimport log
from libc.stdint cimport int8_t

from argsample.kernels.memory cimport take
from argsample.kernels.random cimport uniform
from argsample.kernels.tree cimport sort_columns

cdef double RESCALE = 1e100


cdef int allocate_pruner(Pruner* pruner, Arena* arena, int samples) except -1 nogil:
    pruner.order = <int*> take(arena, samples + 1, sizeof(int))
    pruner.inside = <Inside*> take(arena, samples + 1, sizeof(Inside))
    pruner.limbs = <Limb*> take(arena, 2 * samples, sizeof(Limb))
    pruner.allele = <int*> take(arena, samples + 1, sizeof(int))
    pruner.mutated = <int*> take(arena, 2 * samples, sizeof(int))
    return 0


cdef inline Inside lift(Limb* limb, Inside lower, double time, double rate) noexcept nogil:
    cdef double chance = rate * (time - lower.time)
    cdef Inside upper
    limb.lower, limb.chance = lower, chance
    upper.like[0] = lower.like[0] + chance * lower.like[1]
    upper.like[1] = lower.like[1] + chance * lower.like[0]
    return upper


cdef void pass_up(Pruner* pruner, const Setting* setting, const Tree* tree, double rate) noexcept nogil:
    """From the samples' messages to the root's. Each join adds two limbs: the one joined, which has no
    length if it was joined at that level before, and the one joining."""
    cdef Inside* inside = pruner.inside
    cdef Limb* limb = pruner.limbs
    cdef Inside joining, joined
    cdef double time
    cdef int i, c, parent, level, count = tree.count
    if not pruner.sorted:
        sort_columns(tree, pruner.order)
        pruner.sorted = True
    # The last column to reach the top stands for the root; any others that reach it join that one.
    cdef int root = pruner.order[count - 1]
    pruner.rescalings = 0
    for i in range(count - 1):
        c = pruner.order[i]
        level, parent = tree.column[c].top, tree.column[c].parent
        parent = root if parent == tree.summit else parent
        time = setting.time[level]
        joined = lift(limb, inside[parent], time, rate)
        joining = lift(limb + 1, inside[c], time, rate)
        limb[0].column = limb[0].above = limb[1].above = parent
        limb[1].column = c
        limb[0].level = limb[1].level = level
        limb += 2
        joined.like[0] *= joining.like[0]
        joined.like[1] *= joining.like[1]
        if joined.like[0] + joined.like[1] < 1e-100:
            joined.like[0] *= RESCALE
            joined.like[1] *= RESCALE
            pruner.rescalings += 1
        joined.time = time
        inside[parent] = joined
    pruner.limb_count, pruner.root = 2 * (count - 1), root


cdef void prune(Pruner* pruner, const Setting* setting, const Tree* tree, Py_ssize_t site) noexcept nogil:
    cdef const int8_t* calls = setting.calls + site * setting.samples
    cdef Inside* inside = pruner.inside
    cdef double odds = setting.site_odds[site]
    cdef int c
    for c in range(setting.samples):
        inside[c].like[0], inside[c].like[1] = setting.like[2 * calls[c]], setting.like[2 * calls[c] + 1]
        inside[c].time = setting.age[c]
    pass_up(pruner, setting, tree, setting.site_rate[site])
    pruner.root_like[0] = inside[pruner.root].like[0] / (1 + odds)
    pruner.root_like[1] = inside[pruner.root].like[1] * odds / (1 + odds)


cdef double weigh_hiding(Pruner* pruner, const Setting* setting, const Tree* tree, int window) noexcept nogil:
    """Give each limb, in place of its message, the chances that no sample beneath it is called at a base
    and that no other sample is. Either would hide a mutation. Returns the chance of both."""
    cdef const float* uncalled = setting.uncalled + <Py_ssize_t> window * setting.samples
    cdef Inside* inside = pruner.inside
    cdef Limb* limb
    cdef double outside
    cdef int c, i
    for c in range(setting.samples):
        inside[c].like[0], inside[c].like[1], inside[c].time = uncalled[c], 1, setting.age[c]
    pass_up(pruner, setting, tree, 0)
    for i in range(pruner.limb_count - 2, -1, -2):
        limb = &pruner.limbs[i]
        outside = inside[limb.above].like[1]
        inside[limb[0].column].like[1] = limb[0].lower.like[1] = outside * limb[1].lower.like[0]
        inside[limb[1].column].like[1] = limb[1].lower.like[1] = outside * limb[0].lower.like[0]
    return inside[pruner.root].like[0]


cdef double log_likelihood(const Pruner* pruner) noexcept nogil:
    return log(pruner.root_like[0] + pruner.root_like[1]) - pruner.rescalings * log(RESCALE)


cdef int draw_mutations(Pruner* pruner, uint64_t* random) noexcept nogil:
    """After `prune`: draw the allele of every node. Returns the number of mutations."""
    cdef double for_root = uniform(random)
    return decode_mutations(pruner, for_root, uniform(random), random)


cdef int decode_mutations(Pruner* pruner, double for_root, double threshold, uint64_t* random) noexcept nogil:
    """As `draw_mutations`, given its first two uniforms.

    Each limb takes its likelier allele until the chance of all those choices falls below `threshold`.
    So a history with over half of the probability is drawn exactly when `threshold` is below that.
    """
    cdef int* allele = pruner.allele
    cdef const Limb* limb
    cdef double keep, change, chance = 1
    cdef int i, state, mutates, count = 0
    pruner.root_allele = for_root * (pruner.root_like[0] + pruner.root_like[1]) < pruner.root_like[1]
    allele[pruner.root] = pruner.root_allele
    for i in range(pruner.limb_count - 1, -1, -1):
        limb = &pruner.limbs[i]
        state = allele[limb.above]
        keep, change = limb.lower.like[state], limb.chance * limb.lower.like[1 - state]
        mutates = change > keep
        chance *= max(keep, change) / (keep + change)
        if chance < threshold:
            mutates, chance, threshold = 1 - mutates, 1, uniform(random)
        if mutates:
            state = 1 - state
            pruner.mutated[count] = i
            count += 1
        allele[limb.column] = state
    return count
