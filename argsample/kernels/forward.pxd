from argsample.kernels.band cimport Projection
from argsample.kernels.rows cimport Edit, Law, Rows, Table
from argsample.kernels.tree cimport Tree

cdef enum:  # a step's source, after those of a move
    CANDIDATE = 2


cdef struct Step:
    double exposure
    Py_ssize_t saved  # offset of what the row arithmetic saved
    int source
    int site  # the first site to its right
    Edit edit  # at a candidate only `target` is set: the rest's root column


cdef struct Intensity:
    # Candidates come at (floor + factor * the thread's expected length) for each unit of exposure.
    double floor, factor


cdef struct Thread:
    Projection* projection
    const Rows* rows
    Table* table
    Law* law  # scratch for the traceback
    Intensity intensity
    int v  # the slot being rethreaded
    # The tree without the thread. Column v is in no list, but holds the old thread's state, so that
    # names that used v still climb to the right node.
    Tree rest
    Step* steps
    Py_ssize_t step_count, step_capacity, candidates
    float* saved
    Py_ssize_t saved_count, saved_capacity
    Py_ssize_t end  # the index after the last move that was read
    int first_site, site
    bint died  # whether the last step is the event that ends the thread
    double exposure  # up to which the table has decayed
    Py_ssize_t piece


cdef int allocate_thread(Thread* thread, Projection* projection) except -1 nogil
cdef void begin_sweep(Thread* thread) noexcept nogil
cdef void begin_thread(Thread* thread, int v, int column, int level, bint pinned) noexcept nogil
cdef int forward(Thread* thread, bint born) except -1 nogil
