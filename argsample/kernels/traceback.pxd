from argsample.kernels.forward cimport Thread


cdef struct State:
    int column, level


cdef bint final_state(const Thread* thread, bint pinned, State* state) noexcept nogil
cdef int trace_back(Thread* thread, bint born, State* state) except -1 nogil
