"""The stochastic traceback. It writes the new path into the projection's moves and mutations."""

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memmove

from argsample.kernels.emission cimport redraw
from argsample.kernels.forward cimport CANDIDATE, Step
from argsample.kernels.memory cimport reserve
from argsample.kernels.band cimport ABOVE, Move, Projection
from argsample.kernels.random cimport choose, uniform
from argsample.kernels.rows cimport KEEP, SAVED_ROWS, SLABS, SOURCE, SUMS, Edit, Law


cdef inline int choose_lane(uint64_t* random, const float* row, int first, int last) noexcept nogil:
    cdef double weights[64]
    cdef int lane
    for lane in range(first, last + 1):
        weights[lane] = row[lane]
    return first + choose(random, weights + first, last - first + 1)


cdef inline int source_column(const Thread* thread, const float* saved, int lane) noexcept nogil:
    return (<const int32_t*> saved)[SOURCE * thread.rows.lanes + lane]


cdef bint final_state(const Thread* thread, bint pinned, State* state) noexcept nogil:
    """Draw the state at the thread's end, or keep the old one. False if that one has lost all its mass."""
    cdef const Projection* p = thread.projection
    cdef const float* saved = thread.saved + thread.steps[thread.step_count - 1].saved
    cdef int lane, lanes = thread.rows.lanes
    if pinned:
        state[0] = State(thread.rest.column[thread.v].parent, thread.rest.column[thread.v].top)
        return thread.table.mass[<Py_ssize_t> state.column * lanes + state.level - p.base - 1] > 0
    lane = choose_lane(p.random, saved + SUMS * lanes, 0, p.setting.top_level - p.base - 1)
    state[0] = State(source_column(thread, saved, lane), p.base + 1 + lane)
    return True


cdef int draw_source_lane(const Thread* thread, const float* sums, const Law* law, int lane) noexcept nogil:
    """The level that the thread left, given that it recombined into `lane`."""
    cdef const Projection* p = thread.projection
    cdef double weights[64]
    cdef double onward = law.joins[0][lane]
    cdef int i, count = p.setting.top_level - p.base
    for i in range(lane - 1, -1, -1):
        weights[i] = onward * sums[i] * law.reach[i] * law.passes[1][i]
        onward *= law.passes[0][i]
    for i in range(lane, count):
        weights[i] = <double> sums[i] * law.reach[lane] * law.joins[1 if i == lane else 2][lane]
    return choose(p.random, weights, count)


cdef int draw_return_lane(const Thread* thread, const Law* law, int lane) noexcept nogil:
    """The level at which a recombinant came back to the thread's own path."""
    cdef double weights[64]
    cdef int i
    for i in range(lane):
        weights[i] = 2 * law.reach[i] * law.joins[2][i]
    weights[lane] = law.reach[lane] * law.joins[1][lane]
    return choose(thread.projection.random, weights, lane + 1)


cdef int draw_slab_lane(const Thread* thread, const float* slabs, const Law* law, int highest) noexcept nogil:
    cdef double weights[64]
    cdef double onward = 1
    cdef int i
    weights[highest] = slabs[highest]
    for i in range(highest - 1, -1, -1):
        onward *= law.passes[2][i]
        weights[i] = onward * slabs[i]
    return choose(thread.projection.random, weights, highest + 1)


cdef bint undo_candidate(const Thread* thread, const Step* step, State* state, Move* move) noexcept nogil:
    """Step to the left of a candidate. Returns whether the thread has an event there, and writes it."""
    cdef const Projection* p = thread.projection
    cdef const float* saved = thread.saved + step.saved
    cdef int v = thread.v, sister = step.edit.target, lanes = thread.rows.lanes, lowest = p.base + 1
    cdef int lane = state.level - lowest, source_lane = lane, turn, slab
    cdef bint jumped = ((<const uint64_t*> (saved + SAVED_ROWS * lanes))[state.column] >> lane) & 1
    if not jumped and uniform(p.random) * saved[KEEP * lanes + lane] < 1:
        return False
    thread.rows.recall(thread.table, saved, thread.law)
    if jumped:
        source_lane = draw_source_lane(thread, saved + SUMS * lanes, thread.law, lane)
        turn, move.target, move.level = min(source_lane, lane), state.column, state.level
        state[0] = State(source_column(thread, saved, source_lane), lowest + source_lane)
    else:
        turn = draw_return_lane(thread, thread.law, lane)
        move.target, move.level = v, lowest + turn
    slab = draw_slab_lane(thread, saved + SLABS * lanes, thread.law, turn)
    move.exposure, move.source, move.slab, move.arrive = step.exposure, ABOVE, lowest + slab, v
    if uniform(p.random) * saved[SLABS * lanes + slab] > thread.table.own_slab[slab]:
        move.arrive, move.target = sister, sister if move.target == v else v  # the same, roles exchanged
    move.leave = move.arrive
    return True


cdef inline void undo_event(const Thread* thread, const Step* step, State* state, Move* move) noexcept nogil:
    cdef const Projection* p = thread.projection
    cdef const Edit* edit = &step.edit
    cdef int lowest = p.base + 1
    move[0] = Move(step.exposure, edit.arrive, edit.leave, edit.target, edit.slab, edit.level, step.source)
    if state.column == edit.arrive and edit.slab <= state.level < edit.level:
        move.target, move.level = thread.v, state.level  # the recombinant met the thread first
        state[0] = State(edit.target, edit.level)
    elif state.column == edit.heir and state.level >= edit.heir_level:
        if state.level == edit.heir_level:
            state.level = lowest + choose_lane(
                p.random, thread.saved + step.saved, edit.slab - lowest, edit.heir_level - lowest
            )
        if edit.handed or state.level < edit.heir_level:
            state.column = edit.leave


cdef int make_room(Thread* thread) except -1 nogil:
    """Each candidate may become a move, so the spare room before the cursor must hold them all."""
    cdef Projection* p = thread.projection
    cdef Py_ssize_t shift = thread.candidates + p.move_count // 8
    if p.next < thread.candidates:
        reserve(p.arena, &p.moves, &p.move_capacity, p.move_count + shift + 1, sizeof(Move))
        memmove(p.moves + p.next + shift, p.moves + p.next, (p.move_count - p.next) * sizeof(Move))
        p.next, p.move_count, thread.end = p.next + shift, p.move_count + shift, thread.end + shift
    return 0


cdef int trace_back(Thread* thread, bint born, State* state) except -1 nogil:
    """From the state at the thread's end to that at its start."""
    make_room(thread)
    cdef Projection* p = thread.projection
    cdef Move* move = p.moves + thread.end
    cdef const Step* step
    cdef Py_ssize_t i
    cdef int site = thread.site
    for i in range(thread.step_count - 2, -1, -1):
        step = &thread.steps[i]
        if step.site < site:
            redraw(p, thread.v, p.sites + step.site, p.sites + site, state.column, state.level)
            site = step.site
        if step.source == CANDIDATE:
            move -= undo_candidate(thread, step, state, move - 1)
        else:
            move -= 1
            undo_event(thread, step, state, move)
    redraw(p, thread.v, p.sites + thread.first_site, p.sites + site, state.column, state.level)
    if born:
        move.arrive, move.target, move.level = thread.v, state.column, state.level
    if thread.died:
        p.moves[thread.end - 1].leave = thread.v
    p.next = move - p.moves
    return 0
