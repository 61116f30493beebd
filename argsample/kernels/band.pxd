# The band of the ARG above a base level, which is all that a sweep sees and changes.
from libc.stdint cimport uint64_t

from argsample.kernels.memory cimport Arena
from argsample.kernels.pruning cimport Pruner
from argsample.kernels.rows cimport Emission
from argsample.kernels.setting cimport Event, Setting
from argsample.kernels.shortcut cimport Lone
from argsample.kernels.tree cimport Tree

cdef enum:
    SUMMIT = 0  # the slot of the top node

cdef enum:  # where a move begins, as seen from the base
    BENEATH, ABOVE


cdef struct Move:
    # An event as the base level sees it. One from beneath the base founds the base node `arrive`, ends
    # `leave`, or both. Otherwise both name the lineage.
    double exposure
    int arrive, leave, target, slab, level, source


cdef struct Mutation:
    # Only its branch is held, as the set of base nodes beneath it; its place on the branch is summed over.
    int next, size
    int column  # with the two times: the branch, as the last forward pass found it
    float lower, upper


cdef struct Site:
    double exposure
    Py_ssize_t index  # in the model, or NONE for a hidden site (mutations.pyx)
    # The offset of `slots` times: the lower end of each base node's branch, or -1. At a hidden site two
    # more tables follow: the chances that the samples beneath that node are uncalled, and that the others are.
    Py_ssize_t starts
    int slots
    float hidden_rate  # a hidden site's chance of a mutation, per generation
    int first  # its list of mutations
    int root_allele
    int plain  # the only mutation, if the last forward pass found nothing else to draw
    Emission emission  # of the last forward pass


cdef struct Renaming:  # after an event from beneath the base, which samples name which base nodes
    int arrive_slot, heir_slot, heir
    bint seen  # whether the event is a move


cdef struct Projection:
    const Setting* setting
    Arena* arena
    uint64_t* random
    int base
    double end  # exposure
    # Base nodes live in slots, which are the columns of `cursor`.
    Tree cursor  # the tree just before moves[next]
    int* sample  # one beneath each slot
    float* start_time  # of each slot's link: the base level's time, or an ancient sample's age
    Move* moves  # those before `next` are spare room
    Py_ssize_t next, move_count, move_capacity
    Site* sites
    Py_ssize_t site_count, site_capacity
    Mutation* mutations
    uint64_t* clades  # `words` for each mutation
    int words, free_mutation
    Py_ssize_t mutation_count, mutation_capacity, clade_capacity
    float* starts
    Py_ssize_t start_count, start_capacity
    # For the way back to the span
    Renaming* renamings
    Py_ssize_t renaming_capacity
    Event* merged
    Py_ssize_t merged_count, merged_capacity, copied, piece
    # Scratch
    Tree full
    double length  # of `full`, with its stem
    float* lower_ends  # of each slot's branch in `full`, or -1
    int* first_sample  # `sample` at the left end
    Lone* lone  # of each site; kept from sweep to sweep while the branch stays beneath the base
    int* changes
    double drawn_to  # the exposure up to which sites have been projected
    Py_ssize_t next_site, site_piece, hidden_piece
    Pruner pruner
    int* slot  # of each column of `full` that crosses the base
    int* spare


cdef inline uint64_t* clade_of(const Projection* p, int mutation) noexcept nogil:
    return p.clades + <Py_ssize_t> mutation * p.words


cdef inline int holds(const uint64_t* clade, int slot) noexcept nogil:
    return (clade[slot >> 6] >> (slot & 63)) & 1


cdef inline void set_member(Projection* p, int mutation, int slot, int member) noexcept nogil:
    cdef uint64_t* clade = clade_of(p, mutation)
    cdef int was = holds(clade, slot)
    p.mutations[mutation].size += member - was
    clade[slot >> 6] ^= <uint64_t> (member ^ was) << (slot & 63)
