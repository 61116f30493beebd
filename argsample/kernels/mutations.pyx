"""Draws each site's mutations on the whole tree, and keeps those whose branches reach above the base.

Where calls are missing, a mutation is hidden if no sample on one side of it is called. The forward pass
charges every branch in full, so hidden mutations are drawn too, as sites with a single mutation. Empty
hidden sites, at random places, are where a thread can gain one: they do for mutation what candidates do
for recombination.
"""

from libc.stdint cimport int8_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from argsample.kernels.band cimport Mutation, clade_of, set_member
from argsample.kernels.memory cimport reserve
from argsample.kernels.pruning cimport Limb, decode_mutations, prune, weigh_hiding
from argsample.kernels.random cimport exponential, uniform
from argsample.kernels.rows cimport NONE, Column
from argsample.kernels.setting cimport Setting, exposure_at, seek
from argsample.kernels.shortcut cimport Lone, decode_lone, find_lone


cdef int new_mutation(Projection* p, Site* site) except -1 nogil:
    """Give the site a mutation with nothing beneath it yet."""
    cdef int m = p.free_mutation
    if m == NONE:
        m = p.mutation_count
        p.mutation_count += 1
        reserve(p.arena, &p.mutations, &p.mutation_capacity, p.mutation_count, sizeof(Mutation))
        reserve(p.arena, &p.clades, &p.clade_capacity, p.mutation_count * p.words, sizeof(uint64_t))
    else:
        p.free_mutation = p.mutations[m].next
    memset(clade_of(p, m), 0, p.words * sizeof(uint64_t))
    p.mutations[m].next, p.mutations[m].size, p.mutations[m].column = site.first, 0, NONE
    site.first = m
    return m


cdef void gather(Projection* p, int mutation, int c, int level) noexcept nogil:
    """Put the base nodes that column c has collected beneath `level` under a mutation."""
    cdef const Column* column = p.full.column
    set_member(p, mutation, p.slot[c], 1)
    c = column[c].child
    while c != NONE:
        if p.base < column[c].top < level:
            gather(p, mutation, c, level)
        c = column[c].next


cdef inline Site* draft_site(Projection* p, Py_ssize_t index, double exposure, int slots) except NULL nogil:
    reserve(p.arena, &p.sites, &p.site_capacity, p.site_count + 2, sizeof(Site))
    cdef Site* site = &p.sites[p.site_count]
    site.index, site.exposure, site.slots, site.starts, site.first = index, exposure, slots, 0, NONE
    return site


cdef inline float* describe_base_nodes(Projection* p, Site* site, int tables) except NULL nogil:
    site.starts = p.start_count
    p.start_count += tables * site.slots
    reserve(p.arena, &p.starts, &p.start_capacity, p.start_count, sizeof(float))
    return <float*> memcpy(p.starts + site.starts, p.lower_ends, site.slots * sizeof(float))


cdef inline int keep_lone_mutation(Projection* p, Site* site) except -1 nogil:
    """The base nodes beneath it are those whose samples lack the root's allele."""
    cdef const int8_t* calls = p.setting.calls + site.index * p.setting.samples
    cdef int word, slot, m = new_mutation(p, site), size = 0
    cdef uint64_t member, bits
    for word in range((site.slots + 63) // 64):
        bits = 0
        for slot in range(max(64 * word, 1), min(64 * word + 64, site.slots)):
            member = (p.lower_ends[slot] >= 0) & ((calls[p.sample[slot]] > 0) != site.root_allele)
            bits |= member << (slot & 63)
            size += member
        clade_of(p, m)[word] = bits
    p.mutations[m].size = size
    return 0


cdef int add_variant_site(Projection* p, Py_ssize_t index, double exposure, int slots) except -1 nogil:
    cdef Site* site = draft_site(p, index, exposure, slots)
    cdef const Limb* limb
    cdef Lone* lone = &p.lone[index]
    cdef double for_root = uniform(p.random), threshold = uniform(p.random)
    cdef int i
    if not 0 < lone.level <= p.base and p.setting.certain[index] and p.full.count == p.setting.samples:
        find_lone(p.setting, &p.full, index, p.changes, lone)
    site.root_allele = decode_lone(p.setting, index, lone, p.length, for_root, threshold) if lone.level else NONE
    if site.root_allele != NONE:
        if lone.level > p.base:
            keep_lone_mutation(p, site)
    else:
        prune(&p.pruner, p.setting, &p.full, index)
        for i in range(decode_mutations(&p.pruner, for_root, threshold, p.random)):
            limb = &p.pruner.limbs[p.pruner.mutated[i]]
            if limb.level > p.base:
                gather(p, new_mutation(p, site), limb.column, limb.level)
        site.root_allele = p.pruner.root_allele
    if lone.level > p.base:
        lone.level = 0  # this sweep may change the branch
    if p.base:
        if site.first == NONE:
            return 0  # all base nodes have one allele, wherever they join
        describe_base_nodes(p, site, 1)
    p.site_count += 1
    return 0


cdef int describe_hiding(Projection* p, Site* site) except -1 nogil:
    cdef float* tables = describe_base_nodes(p, site, 3)
    cdef const Limb* limb
    cdef int i = p.pruner.limb_count - 1
    while i >= 0 and p.pruner.limbs[i].level > p.base:  # a column's lowest limb is written last
        limb = &p.pruner.limbs[i]
        tables[site.slots + p.slot[limb.column]] = limb.lower.like[0]
        tables[2 * site.slots + p.slot[limb.column]] = limb.lower.like[1]
        i -= 1
    return 0


cdef inline double hiding_length(const Projection* p, const Limb* limb) noexcept nogil:
    cdef double length = p.setting.time[limb.level] - limb.lower.time
    return length * (limb.lower.like[0] + limb.lower.like[1]) if limb.level > p.base else 0


cdef int add_hidden_sites(Projection* p, Py_ssize_t piece, double start, double end, int slots) except -1 nogil:
    """Between two exposures in one piece of the rates."""
    cdef const Setting* s = p.setting
    cdef const Limb* limb
    cdef Site* site
    cdef double left, hiding = 0, empty = 0
    cdef double rate = s.mutation[piece] / (1 + weigh_hiding(&p.pruner, s, &p.full, s.window[piece]))
    cdef int i
    if p.pruner.limb_count == 0 or p.pruner.limbs[p.pruner.limb_count - 1].level <= p.base:
        return 0
    for i in range(s.samples):
        empty = max(empty, s.typical_length * s.uncalled[<Py_ssize_t> s.window[piece] * s.samples + i])
    for i in range(p.pruner.limb_count):
        hiding += hiding_length(p, &p.pruner.limbs[i])
    rate *= (hiding + empty) / (s.recombination[piece] + s.mutation[piece])
    start += exponential(p.random) / rate
    while start < end:
        site = draft_site(p, NONE, start, slots)
        site.hidden_rate, site.root_allele = 1 / empty, 0
        left = uniform(p.random) * (hiding + empty)
        for i in range(p.pruner.limb_count):
            limb = &p.pruner.limbs[i]
            left -= hiding_length(p, limb)
            if left < 0:
                gather(p, new_mutation(p, site), limb.column, limb.level)
                site.root_allele = uniform(p.random) * (limb.lower.like[0] + limb.lower.like[1]) < limb.lower.like[1]
                break
        describe_hiding(p, site)
        p.site_count += 1
        start += exponential(p.random) / rate
    return 0


cdef int compare_sites(const void* a, const void* b) noexcept nogil:
    cdef const Site* first = <const Site*> a
    cdef const Site* second = <const Site*> b
    if first.exposure == second.exposure:
        return (first.index > second.index) - (first.index < second.index)
    return 1 if first.exposure > second.exposure else -1


cdef int project_sites(Projection* p, double exposure, int slots) except -1 nogil:
    """Add the sites that the current whole tree covers, which end at an exposure."""
    cdef const Setting* s = p.setting
    cdef Py_ssize_t piece, variant_count, first = p.site_count
    cdef double at
    p.pruner.sorted = False
    while p.next_site < s.sites:
        at = exposure_at(s, &p.site_piece, s.site_position[p.next_site])
        if at >= exposure:
            break
        add_variant_site(p, p.next_site, at, slots)
        p.next_site += 1
    variant_count = p.site_count
    while s.window != NULL and p.full.count == s.samples and p.drawn_to < exposure:
        piece = seek(s.exposure, s.pieces, &p.hidden_piece, p.drawn_to)
        at = min(exposure, s.exposure[piece + 1]) if piece + 1 < s.pieces else exposure
        if s.window[piece] != NONE:
            add_hidden_sites(p, piece, p.drawn_to, at, slots)
        p.drawn_to = at
    if p.site_count > variant_count:
        qsort(p.sites + first, p.site_count - first, sizeof(Site), compare_sites)
    return 0
