"""The forward pass: from event to event along one base node's life, with its old path removed."""

from libc.math cimport INFINITY
from libc.stdint cimport uint64_t
from libc.string cimport memset

from argsample.kernels.emission cimport BOUND, STRAINED, Outcome, emit
from argsample.kernels.memory cimport reserve, take
from argsample.kernels.band cimport BENEATH, SUMMIT, Move, Site
from argsample.kernels.random cimport exponential, uniform
from argsample.kernels.rows cimport NONE, SAVED_ROWS, Column, chosen_rows
from argsample.kernels.setting cimport Setting, seek
from argsample.kernels.tree cimport allocate_tree, apply, climb, copy_tree

from argsample.errors import NumericalError


cdef int allocate_thread(Thread* thread, Projection* p) except -1 nogil:
    cdef int slots = p.setting.samples + 2, lanes = chosen_rows(p.setting.top_level).lanes
    thread.projection = p
    allocate_tree(&thread.rest, p.arena, slots)
    thread.table = <Table*> take(p.arena, 1, sizeof(Table))
    thread.law = <Law*> take(p.arena, 1, sizeof(Law))
    thread.table.mass = <float*> take(p.arena, slots, lanes * sizeof(float))
    thread.table.weight = <float*> take(p.arena, slots, lanes * sizeof(float))
    thread.table.flipped = <float*> take(p.arena, slots, lanes * sizeof(float))
    thread.table.live = <uint64_t*> take(p.arena, p.words, sizeof(uint64_t))
    return 0


cdef void begin_sweep(Thread* thread) noexcept nogil:
    cdef const Projection* p = thread.projection
    cdef Table* table = thread.table
    cdef int lane, level, top_level = p.setting.top_level
    thread.rows = chosen_rows(top_level - p.base)
    thread.first_site, thread.piece, table.width = 0, 0, p.cursor.width
    for lane in range(thread.rows.lanes):
        level = table.level[lane] = p.base + 1 + lane
        table.tanh[lane] = p.setting.tanh[level] if level < top_level else 1
        table.complement[lane] = p.setting.complement[level] if level < top_level else 1
        table.time_beneath[lane] = p.setting.time[min(level - 1, top_level)]


cdef inline void find_root(Thread* thread) noexcept nogil:
    cdef const Projection* p = thread.projection
    if thread.table.root_level:
        thread.table.root_time = p.setting.time[thread.table.root_level]
    elif thread.rest.count:
        thread.table.root_time = p.start_time[thread.rest.column[SUMMIT].child]
    else:
        thread.table.root_time = INFINITY


cdef inline float* old_mass(Thread* thread) noexcept nogil:
    cdef const Column* old = &thread.rest.column[thread.v]
    return &thread.table.mass[<Py_ssize_t> old.parent * thread.rows.lanes + old.top - thread.table.level[0]]


cdef void begin_thread(Thread* thread, int v, int column, int level, bint pinned) noexcept nogil:
    """Start in the cursor's tree, which lacks v. The old thread joined `column` at `level`."""
    cdef const Projection* p = thread.projection
    cdef Table* table = thread.table
    cdef int lane, k, bottom = p.cursor.column[v].bottom, top_level = p.setting.top_level
    for lane in range(thread.rows.lanes):
        k = p.base + 1 + lane
        table.time[lane] = p.setting.time[min(max(k, bottom + 1), top_level)]
        table.own_slab[lane] = table.time[lane] - max(table.time_beneath[lane], p.start_time[v]) if k > bottom else 0
    copy_tree(&thread.rest, &p.cursor)
    thread.rows.start(table, thread.rest.column, SUMMIT)
    find_root(thread)
    thread.v, thread.rest.column[v].parent, thread.rest.column[v].top = v, column, level
    if pinned:
        memset(table.mass, 0, <size_t> table.width * thread.rows.lanes * sizeof(float))
        old_mass(thread)[0] = 1


cdef inline Step* new_step(Thread* thread, double exposure, int source, Py_ssize_t floats) except NULL nogil:
    cdef Projection* p = thread.projection
    reserve(p.arena, &thread.steps, &thread.step_capacity, thread.step_count + 1, sizeof(Step))
    reserve(p.arena, &thread.saved, &thread.saved_capacity, thread.saved_count + floats, sizeof(float))
    cdef Step* step = &thread.steps[thread.step_count]
    step.exposure, step.source, step.site, step.saved = exposure, source, thread.site, thread.saved_count
    thread.step_count += 1
    thread.saved_count += floats
    return step


cdef inline float travel(Thread* thread, double exposure) noexcept nogil:
    cdef float distance = exposure - thread.exposure
    thread.exposure = exposure
    return distance


cdef double pass_candidate(Thread* thread, double exposure, double intensity) except -1 nogil:
    """Let the thread recombine, unless `intensity` is infinite. Returns the intensity from here on.

    The intensity may follow the forward probabilities, because they do not depend on which of the
    candidates so far were the old thread's own events.
    """
    cdef Projection* p = thread.projection
    cdef const Setting* setting = p.setting
    cdef Py_ssize_t floats = SAVED_ROWS * thread.rows.lanes + (2 * thread.table.width + 15) // 16 * 16
    cdef Step* step = new_step(thread, exposure, CANDIDATE, floats)
    cdef Py_ssize_t i = seek(setting.exposure, setting.pieces, &thread.piece, exposure)
    cdef double jump = setting.recombination[i] / ((setting.recombination[i] + setting.mutation[i]) * intensity)
    cdef double u = uniform(p.random)
    step.edit.target = thread.rest.column[SUMMIT].child
    thread.candidates += 1
    cdef double length = thread.rows.candidate(
        thread.table, travel(thread, exposure), jump, u / (1 - u), uniform(p.random), thread.saved + step.saved
    )
    if thread.table.failed:
        with gil:
            raise NumericalError("the forward probabilities left the range of single precision")
    return thread.intensity.floor + thread.intensity.factor * length


cdef inline int pass_event(Thread* thread, const Move* move, int arrive, int leave) except -1 nogil:
    """An event of the rest. One that joined the old thread runs on to where the thread joined."""
    cdef Step* step = new_step(thread, move.exposure, move.source, thread.rows.lanes)
    cdef Edit* edit = &step.edit
    cdef Column* old = &thread.rest.column[thread.v]
    cdef bint met_thread = False
    edit.arrive, edit.leave, edit.slab, edit.level = arrive, leave, move.slab, move.level
    if arrive != NONE:
        edit.target = climb(&thread.rest, move.target, move.level)
        if edit.target == thread.v:
            met_thread, edit.target, edit.level = True, old.parent, old.top
    apply(&thread.rest, edit)
    thread.rows.event(thread.table, travel(thread, move.exposure), edit, thread.saved + step.saved)
    find_root(thread)
    if met_thread:
        old.parent, old.top = arrive, move.level
    elif old.parent == leave and old.top >= move.slab:
        old.parent, old.top = edit.heir, max(old.top, edit.heir_level)
    return 0


cdef inline bint is_sister_slab(const Thread* thread, int slab) noexcept nogil:
    """Whether the thread and one lineage of the rest are all that the slab holds, and all above it."""
    cdef const Column* column = thread.rest.column
    cdef int root_level = thread.table.root_level or column[column[SUMMIT].child].bottom
    return slab > root_level and slab > column[thread.v].bottom


cdef inline void follow_old_thread(Thread* thread, const Move* move, int lineage) noexcept nogil:
    cdef Column* old = &thread.rest.column[thread.v]
    cdef int target = climb(&thread.rest, move.target, move.level)
    if target != lineage or move.level >= old.top:
        old.parent, old.top = lineage if target == thread.v else target, move.level


cdef int forward(Thread* thread, bint born) except -1 nogil:
    """Run from the cursor to the thread's end. Returns 0 if the thread must stay as it is.

    The last step is a candidate that allows no jump: it holds the final probabilities.
    """
    cdef Projection* p = thread.projection
    cdef const Move* move = &p.moves[p.next]
    cdef const Move* last = &p.moves[p.move_count]
    cdef Site* site
    cdef Outcome outcome
    cdef double end, candidate, intensity
    cdef int lineage, v = thread.v
    thread.exposure = move.exposure if born else 0
    while p.sites[thread.first_site].exposure < thread.exposure:
        thread.first_site += 1
    thread.site, thread.died = thread.first_site, False
    thread.step_count = thread.saved_count = thread.candidates = 0
    if born:
        pass_event(thread, move, NONE, move.leave)
        move += 1
    intensity = thread.intensity.floor + thread.intensity.factor * 2 * thread.table.time[0]
    candidate = thread.exposure + exponential(p.random) / intensity
    while True:
        end = move.exposure if move != last else p.end
        site = &p.sites[thread.site]
        if site.exposure < min(end, candidate):
            outcome = emit(p, thread.rows, thread.table, &thread.rest, v, site)
            if outcome == BOUND:
                return 0
            # The old state's mass is a lower bound on the total, and costs nothing to find.
            if outcome == STRAINED or old_mass(thread)[0] < 1e-15:
                thread.rows.settle(thread.table, travel(thread, site.exposure))
            thread.site += 1
        elif candidate < end:
            if thread.rest.count:
                intensity = pass_candidate(thread, candidate, intensity)
            candidate += exponential(p.random) / intensity
        elif move == last:
            break
        elif move.source == BENEATH:
            thread.died = move.leave == v
            pass_event(thread, move, move.arrive, NONE if thread.died else move.leave)
            move += 1
            if thread.died:
                break
        else:
            lineage = climb(&thread.rest, move.arrive, move.slab - 1)
            if lineage == v or is_sister_slab(thread, move.slab):
                intensity = pass_candidate(thread, end, intensity)
                candidate = end + exponential(p.random) / intensity
                follow_old_thread(thread, move, lineage)
            else:
                pass_event(thread, move, lineage, lineage)
            move += 1
    thread.end = move - p.moves
    pass_candidate(thread, end, INFINITY)
    return 1
