"""The ARG above one level, with mutations drawn on it, and the way back to the whole ARG.

The nodes of the base level act as samples that are born and die. Nothing at or beneath it changes.
"""

from libc.math cimport INFINITY
from libc.string cimport memset

from argsample.kernels.memory cimport reserve, take
from argsample.kernels.pruning cimport Limb, allocate_pruner, draw_mutations, prune
from argsample.kernels.rows cimport NONE, Column, Edit
from argsample.kernels.setting cimport exposure_at, plant, position_at, replay
from argsample.kernels.tree cimport allocate_tree, apply, attach, clear_tree, climb


cdef int allocate_projection(Projection* p, const Setting* setting, Arena* arena, uint64_t* random) except -1 nogil:
    cdef int slots = setting.samples + 2  # with the summit, and a node that arrives before another leaves
    p.setting, p.arena, p.random, p.words = setting, arena, random, (slots + 63) // 64
    allocate_tree(&p.cursor, arena, slots)
    allocate_tree(&p.full, arena, setting.samples + 1)
    allocate_pruner(&p.pruner, arena, setting.samples)
    p.sample = <int*> take(arena, slots, sizeof(int))
    p.start_time = <float*> take(arena, slots, sizeof(float))
    p.slot = <int*> take(arena, slots, sizeof(int))
    p.spare = <int*> take(arena, slots, sizeof(int))
    return 0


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


cdef int project_site(Projection* p, Py_ssize_t index, double exposure, int slots) except -1 nogil:
    cdef Pruner* pruner = &p.pruner
    cdef const Limb* limb
    cdef Site* site = &p.sites[p.site_count]
    cdef int i
    prune(pruner, p.setting, &p.full, index)
    site.first = NONE
    for i in range(draw_mutations(pruner, p.random)):
        limb = &pruner.limbs[pruner.mutated[i]]
        if limb.level > p.base:
            gather(p, new_mutation(p, site), limb.column, limb.level)
    if site.first == NONE and p.base:
        return 0  # all base nodes have one allele, wherever they join
    site.exposure, site.index, site.root_allele = exposure, index, pruner.root_allele
    site.slots, site.starts = slots, p.start_count if p.base else 0
    p.site_count += 1
    if p.base:
        p.start_count += slots
        reserve(p.arena, &p.starts, &p.start_capacity, p.start_count, sizeof(float))
        note_starts(p, p.starts + site.starts, slots)
    return 0


cdef void note_starts(Projection* p, float* starts, int slots) noexcept nogil:
    cdef const Limb* limb
    cdef int i
    for i in range(slots):
        starts[i] = -1
    i = p.pruner.limb_count - 1
    while i >= 0 and p.pruner.limbs[i].level > p.base:  # a column's lowest limb is written last
        limb = &p.pruner.limbs[i]
        starts[p.slot[limb.column]] = limb.lower.time
        i -= 1


cdef int project_first_tree(Projection* p) except -1 nogil:
    """Returns the number of slots in use."""
    cdef const Setting* setting = p.setting
    cdef const Column* column = p.full.column
    cdef int c, slot, slots = 1
    p.cursor.width = setting.samples + 2
    clear_tree(&p.cursor, SUMMIT, setting.top_level)
    for slot in range(1, p.cursor.width):
        p.cursor.column[slot].bottom, p.start_time[slot] = p.base, setting.time[p.base]
    p.slot[setting.samples], p.sample[SUMMIT] = SUMMIT, setting.samples
    for c in range(setting.samples):
        if column[c].top > p.base or p.base == 0:  # level 0 keeps slots for samples not yet threaded
            p.slot[c], p.sample[slots] = slots, c
            if column[c].bottom >= p.base:
                p.cursor.column[slots].bottom, p.start_time[slots] = column[c].bottom, setting.age[c]
            slots += 1
    for c in range(setting.samples):
        if column[c].top > p.base:
            attach(&p.cursor, p.slot[c], p.slot[column[c].parent], column[c].top)
    if p.base == 0:
        reserve(p.arena, &p.starts, &p.start_capacity, slots, sizeof(float))
        for slot in range(slots):
            p.starts[slot] = p.start_time[slot] if slot != SUMMIT and p.cursor.column[slot].top else -1
    return slots


cdef int project(Projection* p, Span* span, int base) except -1 nogil:
    cdef const Setting* setting = p.setting
    cdef Py_ssize_t i, site = span.first_site, piece = span.first_piece, site_piece = piece
    cdef Event* event
    cdef Renaming* renaming
    cdef Move move
    cdef Edit edit
    cdef double site_exposure
    cdef int slots, spares = 0, old_top, old_slot
    p.base, p.piece, p.free_mutation = base, piece, NONE
    p.next = p.move_count = p.site_count = p.mutation_count = p.start_count = p.merged_count = p.copied = 0
    p.start = exposure_at(setting, &piece, span.start)
    reserve(p.arena, &p.moves, &p.move_capacity, span.count + 1, sizeof(Move))
    reserve(p.arena, &p.renamings, &p.renaming_capacity, span.count, sizeof(Renaming))
    reserve(p.arena, &p.sites, &p.site_capacity, span.end_site - site + 1, sizeof(Site))
    plant(&p.full, setting, span)
    slots = project_first_tree(p)
    for i in range(span.count + 1):
        event = &span.events[i]
        move.exposure = exposure_at(setting, &piece, event.position) if i < span.count else INFINITY
        p.pruner.sorted = False
        while site < span.end_site:
            site_exposure = exposure_at(setting, &site_piece, setting.site_position[site])
            if site_exposure >= move.exposure:
                break
            project_site(p, site, site_exposure, slots)
            site += 1
        if i == span.count:
            break
        old_top = p.full.column[climb(&p.full, event.lineage, event.slab - 1)].top
        replay(&p.full, event, &edit)
        old_slot = p.slot[edit.leave]
        move.target, move.level = p.slot[edit.target], event.level
        if event.slab > base:
            move.arrive = move.leave = old_slot
            move.slab, move.source = event.slab, ABOVE
        else:
            renaming = &p.renamings[i]
            move.arrive = move.leave = renaming.heir_slot = NONE
            move.slab, move.source = base + 1, BENEATH
            if event.level > base:
                if spares:
                    spares -= 1
                    move.arrive = p.spare[spares]
                else:
                    move.arrive = slots
                    slots += 1
                p.slot[edit.arrive] = move.arrive
            if edit.heir_level > base:
                move.leave = p.spare[spares] = old_slot
                spares += 1
            elif old_top > base:
                renaming.heir_slot = p.slot[edit.heir] = old_slot
                renaming.heir = edit.heir
            renaming.arrive_slot, renaming.seen = move.arrive, move.arrive != NONE or move.leave != NONE
        if move.arrive != NONE or move.leave != NONE:
            p.moves[p.move_count] = move
            p.move_count += 1
    p.end = exposure_at(setting, &piece, span.end)
    p.sites[p.site_count].exposure = INFINITY
    p.cursor.width = slots
    return 0


cdef void merge_first_tree(Projection* p, Span* span) noexcept nogil:
    """Call before the first `merge_next`."""
    cdef int slot
    for slot in range(1, p.cursor.width):
        if p.cursor.column[slot].top:
            span.parent[p.sample[slot]] = p.sample[p.cursor.column[slot].parent]
            span.level[p.sample[slot]] = p.cursor.column[slot].top


cdef inline Event* copy_event(Projection* p, const Span* span) noexcept nogil:
    cdef Event* event = &p.merged[p.merged_count]
    cdef const Renaming* renaming = &p.renamings[p.copied]
    event[0] = span.events[p.copied]
    p.merged_count += 1
    if renaming.arrive_slot != NONE:
        p.sample[renaming.arrive_slot] = event.lineage
    if renaming.heir_slot != NONE:
        p.sample[renaming.heir_slot] = renaming.heir
    return event


cdef inline int copy_unseen_events(Projection* p, const Span* span, double position) except -1 nogil:
    """Copy the events that the base never saw, up to a position or the next one that it did see."""
    reserve(p.arena, &p.merged, &p.merged_capacity, p.merged_count + span.count - p.copied + 1, sizeof(Event))
    while p.copied < span.count and span.events[p.copied].position <= position:
        if span.events[p.copied].slab <= p.base:
            if p.renamings[p.copied].seen:
                break
            copy_event(p, span)
        p.copied += 1
    return 0


cdef int merge_next(Projection* p, Span* span) except -1 nogil:
    """Move the cursor past one move, which is final, and write it as an event."""
    cdef const Move* move = &p.moves[p.next]
    cdef Event* event
    cdef Edit edit
    cdef double position, earliest
    cdef int target
    edit.arrive, edit.leave, edit.slab, edit.level = move.arrive, move.leave, move.slab, move.level
    if move.arrive != NONE:
        edit.target = climb(&p.cursor, move.target, move.level)
    if move.source == ABOVE:
        edit.arrive = edit.leave = climb(&p.cursor, move.arrive, move.slab - 1)
        position = position_at(p.setting, &p.piece, move.exposure)
        copy_unseen_events(p, span, position)
        earliest = p.merged[p.merged_count - 1].position if p.merged_count else span.start
        event = &p.merged[p.merged_count]
        p.merged_count += 1
        event.position = min(max(position, earliest), span.end)  # against rounding
        event.lineage, event.target = p.sample[edit.arrive], p.sample[edit.target]
        event.slab, event.level = move.slab, move.level
    else:
        copy_unseen_events(p, span, INFINITY)
        target = p.sample[edit.target] if move.arrive != NONE else NONE
        event = copy_event(p, span)
        p.copied += 1
        if move.arrive != NONE:
            event.target, event.level = target, move.level
    apply(&p.cursor, &edit)
    p.next += 1
    return 0


cdef int finish_merge(Projection* p, Span* span) except -1 nogil:
    copy_unseen_events(p, span, INFINITY)
    span.events, p.merged = p.merged, span.events
    span.capacity, p.merged_capacity = p.merged_capacity, span.capacity
    span.count = p.merged_count
    return 0
