"""Shows the forward passes of a sweep to the tests. Not safe on several threads."""

from argsample.kernels.band cimport BENEATH, SUMMIT, Projection, Site, clade_of, holds
from argsample.kernels.block cimport Block
from argsample.kernels.forward cimport CANDIDATE, Step, forward
from argsample.kernels.rows cimport NONE, SUMS, Rows, Table
from argsample.kernels.setting cimport position_at
from argsample.kernels.traceback cimport State

from collections import namedtuple

# Base nodes go by their numbers in order of birth.
# candidates: (position, jump factor, each level's probability before the jump); the last is the pass's end
# held: site -> (root allele, the base nodes beneath each mutation)
# table: (level, a base node beneath the state) -> probability at the end, up to a factor
Pass = namedtuple("Pass", ["candidates", "held", "table"])

cdef const Rows* real_rows
cdef list jumps = []


cdef float noting_candidate(
    Table* table, float distance, float jump, float odds, float uniform, float* saved
) noexcept nogil:
    with gil:
        jumps.append(jump)
    return real_rows.candidate(table, distance, jump, odds, uniform, saved)


cdef class Witness(Block):
    """A block whose sweeps stop short of each traceback, so that its ARG stays as it is."""

    cdef list passes
    cdef dict numbers  # of the base node in each slot, at the cursor

    def watch(self, level, intensity):
        """A Pass for each node of the level, or None for one that is bound to its place."""
        self.passes = []
        self.sweep(level, intensity)
        return self.passes

    cdef int rethread(self, bint born, State* start) except -1 nogil:
        global real_rows
        real_rows = self.thread.rows
        cdef Rows noting = real_rows[0]
        noting.candidate, self.thread.rows = noting_candidate, &noting
        with gil:
            jumps.clear()
            if not self.passes:
                self.number_first_nodes()
            if born:
                self.numbers[self.thread.v] = len(self.passes)
            moves = forward(&self.thread, born)
            self.passes.append(Pass(self.candidates(), self.held(born), self.table(born)) if moves else None)
        self.thread.rows = real_rows
        return 0

    cdef number_first_nodes(self):
        cdef const Projection* p = &self.projection
        slots = [v for v in range(1, p.cursor.width) if p.cursor.column[v].top or v == self.thread.v]
        self.numbers = {SUMMIT: None} | {slot: number for number, slot in enumerate(slots)}

    cdef dict numbers_at(self, double exposure, bint born):
        cdef const Projection* p = &self.projection
        cdef Py_ssize_t i
        numbers = dict(self.numbers)
        for i in range(p.next + born, self.thread.end):
            if p.moves[i].exposure <= exposure and p.moves[i].source == BENEATH and p.moves[i].arrive != NONE:
                numbers[p.moves[i].arrive] = 1 + max(filter(None, numbers.values()), default=0)
        return numbers

    cdef list candidates(self):
        cdef const Step* step
        cdef const float* sums
        cdef Py_ssize_t i, piece = 0
        cdef int lane, levels = self.setting.top_level - self.projection.base
        found = []
        for i in range(self.thread.step_count):
            step = &self.thread.steps[i]
            if step.source == CANDIDATE:
                sums = self.thread.saved + step.saved + SUMS * real_rows.lanes
                position = position_at(&self.setting, &piece, step.exposure)
                found.append((position, jumps[len(found)], [sums[lane] for lane in range(levels)]))
        return found

    cdef dict held(self, bint born):
        cdef const Projection* p = &self.projection
        cdef const Site* site
        cdef int i, m, slot
        found = {}
        for i in range(self.thread.first_site, self.thread.site):
            site = &p.sites[i]
            numbers, clades, m = self.numbers_at(site.exposure, born), [], site.first
            while m != NONE:
                clades.append([numbers[slot] for slot in range(site.slots) if holds(clade_of(p, m), slot)])
                m = p.mutations[m].next
            found[site.index] = site.root_allele, clades
        return found

    cdef dict table(self, bint born):
        cdef const Table* table = self.thread.table
        cdef int slot, lane, i
        numbers, found = self.numbers_at(self.projection.end, born), {}
        for slot in range(table.width):
            for lane in range(self.setting.top_level - self.projection.base):
                i = slot * real_rows.lanes + lane
                if table.weight[i]:
                    found[table.level[lane], numbers[slot]] = table.mass[i] * table.weight[i] * table.scale[lane]
        return found
