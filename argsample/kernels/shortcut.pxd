# Most sites fit the tree with one mutation, and almost always have just that one. A bound on the chance of
# more shows when a draw would say so, without Felsenstein's sum.
from libc.stdint cimport int8_t

from argsample.kernels.rows cimport NONE, Column
from argsample.kernels.setting cimport Setting
from argsample.kernels.tree cimport Tree


cdef struct Lone:  # the histories of a site that have one mutation: two if it lies next to the root, else one
    float chance[2]  # of the mutation, by the root's allele
    int level  # at which its branch ends; 0 if there is no such history


cdef inline double lower_end(const Setting* setting, const Tree* tree, int c, int level) noexcept nogil:
    """The time of the highest branching node, or of the sample, that column c has beneath a level."""
    cdef int top, highest = 0, child = tree.column[c].child
    while child != NONE:
        top = tree.column[child].top
        highest = max(highest, top if top < level else 0)
        child = tree.column[child].next
    return max(setting.time[highest], setting.age[c])


cdef inline void find_lone(
    const Setting* setting, Tree* tree, Py_ssize_t site, int* scratch, Lone* lone
) noexcept nogil:
    """Every call must be certain. `scratch` holds n numbers."""
    cdef const int8_t* calls = setting.calls + site * setting.samples
    cdef Column* column = tree.column
    cdef int root = column[tree.summit].child
    cdef int c, lowest, above, count = 0
    lone.level = 0
    if column[root].next != NONE:
        return
    column[root].parent = root
    for c in range(setting.samples):  # the columns whose sample differs from that of the column they join
        scratch[count] = c
        count += calls[c] != calls[column[c].parent]
    column[root].parent = tree.summit
    if count == 0:
        return
    lowest = scratch[0]
    for c in range(1, count):
        if column[scratch[c]].top < column[lowest].top:
            lowest = scratch[c]
    # The mutation is on the last branch of `lowest`, or on the branch that this one meets.
    cdef int level = column[lowest].top, met = column[lowest].parent
    cdef int allele = calls[met] > 0
    cdef bint parts = met == root or calls[met] != calls[column[met].parent]
    above, c = met != root, column[met].child
    while c != NONE:
        above += column[c].top >= level
        parts &= (column[c].top < level) | (calls[c] != calls[met])
        c = column[c].next
    parts &= count == above
    lone.chance[0] = lone.chance[1] = 0
    if count == 1:
        lone.chance[allele] = setting.site_rate[site] * (setting.time[level] - lower_end(setting, tree, lowest, level))
    if parts:
        lone.chance[1 - allele] = setting.site_rate[site] * (setting.time[level] - lower_end(setting, tree, met, level))
    if count == 1 or parts:
        lone.level = level


cdef inline int decode_lone(
    const Setting* setting, Py_ssize_t site, const Lone* lone, double length, double for_root, double threshold
) noexcept nogil:
    """The root's allele, if `decode_mutations` is sure to draw one mutation from these uniforms, or NONE.

    `length` is at least the tree's. Two mutations give the same alleles as one only on the other two
    branches of a node at either end of its branch; more are bounded whatever alleles they give.
    """
    cdef double rate = setting.site_rate[site], odds = setting.site_odds[site], x = rate * length
    cdef double more = 3 * rate * rate * setting.time[lone.level] * setting.time[setting.top_level] + x * x * x / 3
    cdef int allele = for_root * (lone.chance[0] + more + odds * lone.chance[1]) < odds * lone.chance[1]
    cdef bint sure = allele | ((1 - for_root) * (lone.chance[0] + odds * (lone.chance[1] + more)) < lone.chance[0])
    sure &= (x < 1) & (max(threshold, 0.5) * (lone.chance[allele] + more) < lone.chance[allele])
    return allele if sure else NONE
