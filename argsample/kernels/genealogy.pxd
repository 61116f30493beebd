from libc.stdint cimport uint64_t

from argsample.kernels.memory cimport Arena
from argsample.kernels.setting cimport Setting


cdef struct Node:
    double time  # on the grid's scale
    double scale  # the local factor on that
    double since  # the position from which it has had this parent
    int level, parent
    int child[2]


cdef struct Edge:
    double left, right
    int parent, child


cdef struct Genealogy:
    # A binary tree in continuous time that refines the discrete one, and the edges that it has left behind.
    const Setting* setting
    const double* cell_edge  # [top], as Grid.edges
    const double* pair_rate  # [top + 1]: 1 / 2N in each level's cell
    uint64_t* random
    Node* nodes
    int node_count, root
    double scale
    Edge* edges
    Py_ssize_t edge_count
    int merges[66]  # in each level's cell
    int entrants[66]  # samples that enter each level
    int* branches  # scratch
    double* weights


cdef int begin_genealogy(Genealogy* g, Arena* arena, Py_ssize_t events, Py_ssize_t rescalings) except -1 nogil
cdef void graft_sample(Genealogy* g, int sample, int target, int level, double position) noexcept nogil
cdef void recombine(Genealogy* g, int lineage, int slab, int target, int level, double position) noexcept nogil
cdef void rescale(Genealogy* g, double scale, double position) noexcept nogil
cdef void end_genealogy(Genealogy* g, double position) noexcept nogil


cdef inline int highest_node(const Genealogy* g, int sample, int level) noexcept nogil:
    """The oldest ancestor of a sample that lies at or beneath a level."""
    cdef int node = sample
    while g.nodes[node].parent >= 0 and g.nodes[g.nodes[node].parent].level <= level:
        node = g.nodes[node].parent
    return node
