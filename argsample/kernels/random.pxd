# SplitMix64 (Steele, Lea and Flood 2014). The caller owns the state, so blocks can run side by side.
from libc.math cimport log
from libc.stdint cimport int64_t, uint64_t


cdef inline double uniform(uint64_t* state) noexcept nogil:
    """Strictly between 0 and 1."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t z = state[0]
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return (<int64_t> ((z ^ (z >> 31)) >> 12) + 0.5) / 4503599627370496.0


cdef inline double exponential(uint64_t* state) noexcept nogil:
    return -log(uniform(state))


cdef inline int choose(uint64_t* state, const double* weights, int count) noexcept nogil:
    """An index in proportion to its weight; never one of weight zero, unless all are."""
    cdef double left = 0
    cdef int i, chosen = 0
    for i in range(count):
        left += weights[i]
    left *= uniform(state)
    for i in range(count):
        if weights[i] > 0:
            chosen = i
            left -= weights[i]
            if left < 0:
                break
    return chosen
