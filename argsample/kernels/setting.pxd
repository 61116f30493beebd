# Pointers into an `argsample.model.model.Model`, where the arrays are described.
from libc.stdint cimport int8_t

from argsample.kernels.memory cimport Arena
from argsample.kernels.rows cimport Edit
from argsample.kernels.tree cimport Tree, apply, climb


cdef struct Event:  # the layout of argsample.model.arg.EVENT
    double position
    int lineage, target, slab, level


cdef struct Span:  # an argsample.model.arg.ARG that covers the model
    double start, end
    int* parent
    int* level
    Event* events
    Py_ssize_t count, capacity


cdef struct Setting:
    int samples, top_level
    const double* time
    const double* tanh
    const double* complement
    const double* age
    const int* bottom
    Py_ssize_t pieces
    const double* edge
    const double* recombination
    const double* mutation
    const double* exposure
    const int* window
    const float* uncalled
    double typical_length
    Py_ssize_t sites
    const double* site_position
    const double* site_rate
    const double* site_odds
    const int8_t* calls
    const int8_t* certain
    const double* like  # points at the pair for call 0, so that it can be indexed by 2 * call


cdef list read_setting(Setting* setting, model)
cdef int read_span(Span* span, Arena* arena, const Setting* setting, arg) except -1
cdef void plant(Tree* tree, const Setting* setting, const Span* span) noexcept nogil


cdef inline void replay(Tree* tree, Event* event, Edit* edit) noexcept nogil:
    """Apply an event to a tree whose columns are samples. Its names become the columns found."""
    event.lineage = edit.arrive = edit.leave = climb(tree, event.lineage, event.slab - 1)
    event.target = edit.target = climb(tree, event.target, event.level)
    edit.slab, edit.level = event.slab, event.level
    apply(tree, edit)


# Exposure is the integral of both rates along the genome. `piece` is a cursor that follows the caller.
cdef inline double exposure_at(const Setting* s, Py_ssize_t* piece, double position) noexcept nogil:
    cdef Py_ssize_t i = seek(s.edge, s.pieces, piece, position)
    return s.exposure[i] + (position - s.edge[i]) * (s.recombination[i] + s.mutation[i])


cdef inline double position_at(const Setting* s, Py_ssize_t* piece, double exposure) noexcept nogil:
    cdef Py_ssize_t i = seek(s.exposure, s.pieces, piece, exposure)
    return s.edge[i] + (exposure - s.exposure[i]) / (s.recombination[i] + s.mutation[i])


cdef inline Py_ssize_t seek(const double* edges, Py_ssize_t pieces, Py_ssize_t* piece, double x) noexcept nogil:
    cdef Py_ssize_t i = piece[0]
    while i + 1 < pieces and edges[i + 1] <= x:
        i += 1
    while i > 0 and edges[i] > x:
        i -= 1
    piece[0] = i
    return i
