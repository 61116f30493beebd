from libc.stdint cimport uint64_t

from argsample.kernels.memory cimport Arena
from argsample.kernels.setting cimport Setting
from argsample.kernels.tree cimport Tree


cdef struct Inside:  # a column's message, at the highest node that it has reached
    double like[2]
    double time


cdef struct Limb:  # a branch of the tree, on `column`, whose upper end is on column `above`
    Inside lower
    double chance  # of a mutation
    int column, above, level


cdef struct Pruner:
    int* order
    bint sorted  # whether `order` fits the tree; the caller clears it after an event
    Inside* inside
    Limb* limbs
    int limb_count, root
    double root_like[2]  # times the prior
    int rescalings
    # Set by draw_mutations
    int* allele  # of each sample
    int* mutated  # indices of limbs, parents before children
    int root_allele


cdef int allocate_pruner(Pruner* pruner, Arena* arena, int samples) except -1 nogil
cdef void prune(Pruner* pruner, const Setting* setting, const Tree* tree, Py_ssize_t site) noexcept nogil
cdef double weigh_hiding(Pruner* pruner, const Setting* setting, const Tree* tree, int window) noexcept nogil
cdef double log_likelihood(const Pruner* pruner) noexcept nogil
cdef int draw_mutations(Pruner* pruner, uint64_t* random) noexcept nogil
cdef int decode_mutations(Pruner* pruner, double for_root, double threshold, uint64_t* random) noexcept nogil
