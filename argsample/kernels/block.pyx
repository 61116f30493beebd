"""A stretch of the ARG that is being resampled."""

from libc.stdint cimport uint64_t

from argsample.kernels.band cimport BENEATH, SUMMIT, Move, Projection
from argsample.kernels.forward cimport Intensity, allocate_thread, begin_sweep, begin_thread, forward
from argsample.kernels.memory cimport address, release, to_array
from argsample.kernels.merge cimport finish_merge, merge_first_tree, merge_next
from argsample.kernels.projection cimport allocate_projection, project
from argsample.kernels.rows cimport NONE, Edit, begin_arithmetic, end_arithmetic
from argsample.kernels.setting cimport read_setting, read_span
from argsample.kernels.traceback cimport State, final_state, trace_back
from argsample.kernels.tree cimport apply, attach, climb

import numpy as np

from argsample.model.arg import ARG, EVENT


cdef class Block:
    """A copy of an ARG that covers `model`. The tree at a pinned end does not change."""

    def __cinit__(self, model, arg, uint64_t seed, bint pinned_left=False, bint pinned_right=False):
        self.random, self.pinned_left, self.pinned_right = seed, pinned_left, pinned_right
        self.arrays = read_setting(&self.setting, model)
        read_span(&self.span, &self.arena, &self.setting, arg)
        allocate_projection(&self.projection, &self.setting, &self.arena, &self.random)
        allocate_thread(&self.thread, &self.projection)

    def __dealloc__(self):
        release(&self.arena)

    @property
    def arg(self):
        return ARG(
            self.span.start,
            self.span.end,
            to_array(self.span.parent, self.setting.samples, np.int32),
            to_array(self.span.level, self.setting.samples, np.int32),
            to_array(self.span.events, self.span.count, EVENT),
        )

    def sweep(self, int level, intensity, only=None):
        """Rethread the nodes of a level in order of birth, or `only` those of some rising numbers.

        At level 0 these are the samples, and one that is not yet in the ARG is added. `intensity` is the
        floor and the factor of forward.pxd. Returns the number of nodes that the level has.
        """
        if not 0 <= level < self.setting.top_level:
            raise ValueError(f"level must be from 0 to {self.setting.top_level - 1}")
        cdef Py_ssize_t count
        numbers = None if only is None else np.array([*only, NONE], np.intp)
        self.chosen = <const Py_ssize_t*> address(numbers, np.intp)
        self.thread.intensity = Intensity(intensity[0], intensity[1])
        cdef unsigned previous = begin_arithmetic()
        try:
            with nogil:
                count = self.scan(level)
        finally:
            end_arithmetic(previous)
        return count

    cdef bint is_chosen(self, Py_ssize_t number) noexcept nogil:
        if self.chosen == NULL:
            return True
        if self.chosen[0] != number:
            return False
        self.chosen += 1
        return True

    cdef Py_ssize_t scan(self, int level) except -1 nogil:
        cdef Projection* p = &self.projection
        cdef Py_ssize_t count = 0
        cdef int v
        project(p, &self.span, level)
        begin_sweep(&self.thread)
        for v in range(1, p.cursor.width):
            if p.cursor.column[v].top or level == 0:
                if self.is_chosen(count):
                    self.rethread_from_edge(v)
                count += 1
        merge_first_tree(p, &self.span)
        while p.next < p.move_count:
            if p.moves[p.next].source == BENEATH and p.moves[p.next].arrive != NONE:
                if self.is_chosen(count):
                    self.rethread_from_birth()
                count += 1
            merge_next(p, &self.span)
        finish_merge(p, &self.span)
        return count

    cdef int rethread_from_edge(self, int v) except -1 nogil:
        cdef Projection* p = &self.projection
        cdef State state = State(SUMMIT, self.setting.top_level)
        cdef Edit removal = Edit(NONE, v, NONE, p.base + 1, 0, 0, 0, 0)
        if p.cursor.column[v].top:
            apply(&p.cursor, &removal)
            state = State(removal.heir, removal.heir_level)
        else:
            p.starts[v] = p.start_time[v]
        begin_thread(&self.thread, v, state.column, state.level, self.pinned_left)
        self.rethread(False, &state)
        attach(&p.cursor, v, state.column, state.level)
        return 0

    cdef int rethread_from_birth(self) except -1 nogil:
        cdef Projection* p = &self.projection
        cdef Move birth = p.moves[p.next]
        cdef State state = State(climb(&p.cursor, birth.target, birth.level), birth.level)
        begin_thread(&self.thread, birth.arrive, state.column, state.level, False)
        return self.rethread(True, &state)

    cdef int rethread(self, bint born, State* start) except -1 nogil:
        """Replaces `start` by the new path's first state, unless the thread must stay as it is."""
        cdef State state
        if not forward(&self.thread, born):
            return 0
        if final_state(&self.thread, self.pinned_right and not self.thread.died, &state):
            trace_back(&self.thread, born, &state)
            start[0] = state
        return 0
