"""The ARG above one level.

The nodes of the base level act as samples that are born and die. Nothing at or beneath it changes.
"""

from libc.math cimport INFINITY
from libc.string cimport memcpy

from argsample.kernels.band cimport ABOVE, BENEATH, SUMMIT, Move, Renaming, Site
from argsample.kernels.memory cimport reserve, take
from argsample.kernels.mutations cimport project_sites
from argsample.kernels.pruning cimport allocate_pruner
from argsample.kernels.rows cimport NONE, Column, Edit
from argsample.kernels.setting cimport Event, exposure_at, plant, replay
from argsample.kernels.shortcut cimport Lone, lower_end
from argsample.kernels.tree cimport allocate_tree, attach, clear_tree, climb


cdef int allocate_projection(Projection* p, const Setting* setting, Arena* arena, uint64_t* random) except -1 nogil:
    cdef int slots = setting.samples + 2  # with the summit, and a node that arrives before another leaves
    p.setting, p.arena, p.random, p.words = setting, arena, random, (slots + 63) // 64
    allocate_tree(&p.cursor, arena, slots)
    allocate_tree(&p.full, arena, setting.samples + 1)
    allocate_pruner(&p.pruner, arena, setting.samples)
    p.sample = <int*> take(arena, slots, sizeof(int))
    p.start_time = <float*> take(arena, slots, sizeof(float))
    p.lower_ends = <float*> take(arena, slots, sizeof(float))
    p.lone = <Lone*> take(arena, setting.sites, sizeof(Lone))
    p.changes = <int*> take(arena, slots, sizeof(int))
    p.first_sample = <int*> take(arena, slots, sizeof(int))
    p.slot = <int*> take(arena, slots, sizeof(int))
    p.spare = <int*> take(arena, slots, sizeof(int))
    return 0


cdef inline void note_base_node(Projection* p, int c) noexcept nogil:
    """Keep the slot of a column up to date, if the column crosses the base."""
    if p.full.column[c].top > p.base and c != p.full.summit:
        p.sample[p.slot[c]], p.lower_ends[p.slot[c]] = c, lower_end(p.setting, &p.full, c, p.base + 1)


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
    p.length = 0
    for slot in range(p.cursor.width):
        p.lower_ends[slot] = -1
    for c in range(setting.samples):
        note_base_node(p, c)
        p.length += setting.time[column[c].top] - setting.age[c]
        if column[c].top > p.base:
            attach(&p.cursor, p.slot[c], p.slot[column[c].parent], column[c].top)
    if p.base == 0:
        p.start_count = slots  # one table serves all the variant sites
        reserve(p.arena, &p.starts, &p.start_capacity, slots, sizeof(float))
        memcpy(p.starts, p.lower_ends, slots * sizeof(float))
    memcpy(p.first_sample, p.sample, slots * sizeof(int))
    return slots


cdef int project(Projection* p, Span* span, int base) except -1 nogil:
    cdef const Setting* setting = p.setting
    cdef Py_ssize_t i, piece = 0
    cdef Event* event
    cdef Renaming* renaming
    cdef Move move
    cdef Edit edit
    cdef int slots, spares = 0, old_top, old_slot
    p.base, p.free_mutation = base, NONE
    p.piece = p.site_piece = p.hidden_piece = p.next_site = 0
    p.next = p.move_count = p.site_count = p.mutation_count = p.start_count = p.merged_count = p.copied = 0
    p.drawn_to, p.end = 0, setting.exposure[setting.pieces]
    reserve(p.arena, &p.moves, &p.move_capacity, span.count + 1, sizeof(Move))
    reserve(p.arena, &p.renamings, &p.renaming_capacity, span.count, sizeof(Renaming))
    reserve(p.arena, &p.sites, &p.site_capacity, setting.sites + 1, sizeof(Site))
    plant(&p.full, setting, span)
    slots = project_first_tree(p)
    for i in range(span.count + 1):
        event = &span.events[i]
        move.exposure = exposure_at(setting, &piece, event.position) if i < span.count else p.end
        project_sites(p, move.exposure, slots)
        if i == span.count:
            break
        old_top = p.full.column[climb(&p.full, event.lineage, event.slab - 1)].top
        replay(&p.full, event, &edit)
        p.length += setting.time[edit.level] - setting.time[edit.heir_level]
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
                p.lower_ends[old_slot] = -1
                spares += 1
            elif old_top > base:
                renaming.heir_slot = p.slot[edit.heir] = old_slot
                renaming.heir = edit.heir
            note_base_node(p, edit.arrive)
            note_base_node(p, edit.heir)
            note_base_node(p, edit.target)
            renaming.arrive_slot, renaming.seen = move.arrive, move.arrive != NONE or move.leave != NONE
        if move.arrive != NONE or move.leave != NONE:
            p.moves[p.move_count] = move
            p.move_count += 1
    p.sites[p.site_count].exposure = INFINITY
    p.cursor.width = slots
    p.sample, p.first_sample = p.first_sample, p.sample  # the merge starts again from the left
    return 0
