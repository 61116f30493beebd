"""The way back from a projection to the whole ARG, one move at a time."""

from libc.math cimport INFINITY

from argsample.kernels.band cimport ABOVE, SUMMIT, Move, Renaming
from argsample.kernels.memory cimport reserve
from argsample.kernels.rows cimport NONE, Edit
from argsample.kernels.setting cimport Event, position_at
from argsample.kernels.tree cimport apply, climb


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
    cdef Edit edit = Edit(move.arrive, move.leave, SUMMIT, move.slab, move.level, 0, 0, 0)
    cdef double position, earliest
    cdef int target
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
        target = p.sample[edit.target]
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
