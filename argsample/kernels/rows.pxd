# The fields and functions of csrc/rows.h are described there.
from libc.stdint cimport int32_t, uint64_t


cdef extern from "rows.h" nogil:
    enum:
        MAX_LANES, NONE, SUMS, KEEP, SOURCE, SLABS, SAVED_ROWS

    ctypedef struct Column:
        int parent, top, bottom, child, next, previous

    ctypedef struct Edit:
        int arrive, leave, target, slab, level, heir, heir_level, handed

    ctypedef struct Branch:
        const uint64_t* clade
        int column
        float lower, upper

    ctypedef struct Emission:
        float like[2]
        float rate, start, sister_rate, sister_start

    ctypedef struct Table:
        int32_t level[64]
        float time[64]
        float time_beneath[64]
        float tanh[64]
        float complement[64]
        float own_slab[64]
        float scale[64]
        float* mass
        float* weight
        float* flipped
        uint64_t* live
        int width, root_level, failed
        float root_time

    ctypedef struct Law:
        float passes "pass"[3][64]
        float joins "join"[3][64]
        float reach[64]

    ctypedef struct Rows:
        int lanes
        void (*start)(Table*, const Column*, int) noexcept nogil
        void (*settle)(Table*, float) noexcept nogil
        void (*event)(Table*, float, const Edit*, float*) noexcept nogil
        float (*candidate)(Table*, float, float, float, float, float*) noexcept nogil
        void (*recall)(const Table*, const float*, Law*) noexcept nogil
        int (*site)(Table*, const Emission*, const Branch*) noexcept nogil
        void (*flip)(Table*, const Branch*) noexcept nogil
        void (*tangled_site)(Table*, const Emission*) noexcept nogil


cdef const Rows* chosen_rows(int levels) noexcept nogil
cdef unsigned begin_arithmetic() noexcept nogil
cdef void end_arithmetic(unsigned previous) noexcept nogil
