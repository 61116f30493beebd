"""A site's part in one rethreading.

The move holds fixed which branches of the rest mutate. It sums over where on its branch each of those
mutations lies, and over a mutation on the thread's own branch or, above the rest's root, on its sister's.
"""

from libc.stdint cimport uint64_t

from argsample.kernels.band cimport SUMMIT, Mutation, clade_of, holds, set_member
from argsample.kernels.mutations cimport new_mutation
from argsample.kernels.random cimport choose, uniform
from argsample.kernels.rows cimport NONE, Branch, Column, Emission
from argsample.kernels.setting cimport Setting


cdef extern from *:
    int lowest_bit "__builtin_ctzll"(uint64_t) nogil

cdef enum:  # the column of a mutation that the thread's removal takes away
    OWN = -1
    SISTER = -2


cdef inline int other_member(const uint64_t* clade, int v) noexcept nogil:
    cdef int word = 0
    cdef uint64_t bits
    while True:
        bits = clade[word] & ~(<uint64_t> (v >> 6 == word) << (v & 63))
        if bits:
            return 64 * word + lowest_bit(bits)
        word += 1


cdef inline void locate(Projection* p, const Tree* rest, int v, const float* starts, int m) noexcept nogil:
    """Find a mutation's branch in the rest. The column found last time is a short way from it."""
    cdef Mutation* mutation = &p.mutations[m]
    cdef const uint64_t* clade = clade_of(p, m)
    cdef const Column* column = rest.column
    cdef int child, inside, lower = 0, upper, c = mutation.column
    if c < 0 or c == v:
        c = other_member(clade, v)
    while holds(clade, column[c].parent):
        c = column[c].parent
    upper, child = column[c].top, column[c].child
    while child != NONE:
        inside = holds(clade, child)
        lower = max(lower, column[child].top * inside)
        upper = min(upper, column[child].top + (inside << 8))
        child = column[child].next
    mutation.column, mutation.upper = c, p.setting.time[upper]
    mutation.lower = <float> p.setting.time[lower] if lower else starts[c]


cdef inline Branch branch_of(const Projection* p, int m) noexcept nogil:
    return Branch(clade_of(p, m), p.mutations[m].column, p.mutations[m].lower, p.mutations[m].upper)


cdef inline bint shares_branch(const Projection* p, int m) noexcept nogil:
    cdef const Mutation* mutation = &p.mutations[m]
    cdef int other = mutation.next
    while other != NONE:
        if p.mutations[other].column == mutation.column and p.mutations[other].upper == mutation.upper:
            return True
        other = p.mutations[other].next
    return False


cdef inline void describe_variant_site(
    const Projection* p, Site* site, int v, int root_allele, int allele
) noexcept nogil:
    """`root_allele` is the rest's, and `allele` says whether the old thread's lower end differs from it."""
    cdef const Setting* setting = p.setting
    cdef Emission* emission = &site.emission
    cdef const double* like
    cdef double odds = setting.site_odds[site.index]
    if p.base:
        emission.like[0], emission.like[1] = 1 - allele, allele
    else:
        like = setting.like + 2 * setting.calls[site.index * setting.samples + v - 1]
        emission.like[0], emission.like[1] = like[root_allele], like[1 - root_allele]
    emission.rate = setting.site_rate[site.index]
    emission.sister_rate = emission.rate * (1 / odds if root_allele else odds)


cdef inline void describe_hidden_site(Site* site, const float* own, bint taken_by_rest) noexcept nogil:
    """The site has one mutation at most, and all samples on its side with allele 1 are uncalled."""
    cdef Emission* emission = &site.emission
    cdef float beneath = own[site.slots], others = own[2 * site.slots]
    if taken_by_rest:
        emission.like[site.root_allele], emission.like[1 - site.root_allele] = 1, max(beneath, 1e-9)
        emission.rate = emission.sister_rate = 0
    else:
        emission.like[0] = emission.like[1] = 1
        emission.rate = emission.sister_rate = site.hidden_rate * (beneath + others)


cdef Outcome emit(Projection* p, const Rows* rows, Table* table, const Tree* rest, int v, Site* site) noexcept nogil:
    """Multiply the table by the site's likelihood, or find that the thread is BOUND to its place.

    It is bound when its removal would leave two mutations on one branch. A move never leads to such a
    state, so it must not lead away from one.
    """
    cdef const Setting* setting = p.setting
    cdef const float* starts = p.starts + site.starts
    cdef Emission* emission = &site.emission
    cdef Branch branch
    cdef int member, others, m = site.first, last = NONE, kept = 0, taken = 0, allele = 0, flipped = 0
    while m != NONE:
        member = holds(clade_of(p, m), v)
        allele ^= member
        others = p.mutations[m].size - member
        if 0 < others < rest.count:
            locate(p, rest, v, starts, m)
            kept, last = kept + 1, m
        else:
            taken, flipped = taken + 1, others != 0
            p.mutations[m].column = SISTER if flipped else OWN
        m = p.mutations[m].next
    if site.index == NONE:
        describe_hidden_site(site, starts + v, kept)
    else:
        describe_variant_site(p, site, v, site.root_allele ^ flipped, allele ^ flipped)
    emission.start = starts[v]
    if table.root_level:
        emission.sister_start = setting.time[table.root_level]
    else:
        emission.sister_start = starts[rest.column[SUMMIT].child]
    site.plain = last if kept == 1 and not taken and emission.like[1 - allele] == 0 else NONE
    if taken > 1:
        return BOUND
    if kept == 0:
        return <Outcome> rows.site(table, emission, NULL)
    if kept == 1:
        branch = branch_of(p, last)
        return <Outcome> rows.site(table, emission, &branch)
    m = site.first
    while m != NONE:
        if p.mutations[m].column >= 0 and shares_branch(p, m):
            return BOUND
        m = p.mutations[m].next
    m = site.first
    while m != NONE:
        if p.mutations[m].column >= 0:
            branch = branch_of(p, m)
            rows.flip(table, &branch)
        m = p.mutations[m].next
    rows.tangled_site(table, emission)
    return EMITTED


cdef int redraw(Projection* p, int v, Site* first, Site* end, int column, int level) except -1 nogil:
    """Bring the mutations of some sites into line with the thread's new state there."""
    cdef Site* site = first
    cdef const uint64_t* clade
    while site != end:
        if site.plain == NONE or p.mutations[site.plain].column == column:
            redraw_site(p, v, site, column, level)
        else:
            clade = clade_of(p, site.plain)
            if holds(clade, column) != holds(clade, v):
                redraw_site(p, v, site, column, level)
        site += 1
    return 0


cdef int redraw_site(Projection* p, int v, Site* site, int column, int level) except -1 nogil:
    cdef const Emission* emission = &site.emission
    cdef Mutation* mutation
    cdef int* pointer = &site.first
    cdef float time = p.setting.time[level]
    cdef const float* own
    cdef double share = 0
    cdef double weights[6]
    cdef int m, member, choice, slot, split = NONE, allele = 0
    while pointer[0] != NONE:
        m = pointer[0]
        mutation = &p.mutations[m]
        if mutation.column < 0:
            site.root_allele ^= mutation.column == SISTER
            pointer[0], mutation.next, p.free_mutation = mutation.next, p.free_mutation, m
            continue
        member = time <= mutation.lower if column == mutation.column else holds(clade_of(p, m), column)
        if column == mutation.column and mutation.lower < time < mutation.upper:
            split, share = m, (mutation.upper - time) / (mutation.upper - mutation.lower)
        set_member(p, m, v, member)
        allele ^= member
        pointer = &mutation.next
    for member in range(2):  # of the clade whose branch the thread splits
        weights[3 * member] = emission.like[allele ^ member]
        weights[3 * member + 1] = emission.like[allele ^ member ^ 1] * (time - emission.start) * emission.rate
        weights[3 * member + 2] = emission.like[1] * max(time - emission.sister_start, 0) * emission.sister_rate
        for choice in range(3 * member, 3 * member + 3):
            weights[choice] *= share if member else 1 - share
    choice = choose(p.random, weights, 6)
    if choice >= 3:
        set_member(p, split, v, 1)
    if choice % 3 == 1:
        set_member(p, new_mutation(p, site), v, 1)
    elif choice % 3 == 2:
        m = new_mutation(p, site)
        site.root_allele ^= 1
        for slot in range(site.slots):
            set_member(p, m, slot, slot != v and p.starts[site.starts + slot] >= 0)
    if site.index == NONE and choice % 3:  # which side of the new mutation is the uncalled one
        own = p.starts + site.starts + v
        allele = uniform(p.random) * (own[site.slots] + own[2 * site.slots]) < own[site.slots]
        site.root_allele = allele ^ (choice % 3 == 1)
    return 0
