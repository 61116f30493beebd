# A local tree as columns (csrc/rows.h). A node is named by its level and any column beneath it.
from libc.string cimport memcpy, memset

from argsample.kernels.memory cimport Arena, take
from argsample.kernels.rows cimport NONE, Column, Edit


cdef struct Tree:
    Column* column  # column[NONE] exists and absorbs writes, which spares the lists their end cases
    int width
    int summit  # the column of the top node
    int count  # columns in the tree, the summit aside


cdef inline int allocate_tree(Tree* tree, Arena* arena, int width) except -1 nogil:
    tree.column = <Column*> take(arena, width + 1, sizeof(Column)) + 1
    tree.width = width
    return 0


cdef inline void clear_tree(Tree* tree, int summit, int top_level) noexcept nogil:
    cdef int c
    memset(tree.column, 0, tree.width * sizeof(Column))
    for c in range(tree.width):
        tree.column[c].child = NONE
    tree.summit, tree.count = summit, 0
    tree.column[summit].bottom, tree.column[summit].top = top_level - 1, top_level + 1
    tree.column[summit].parent = summit


cdef inline void copy_tree(Tree* tree, const Tree* source) noexcept nogil:
    memcpy(tree.column, source.column, source.width * sizeof(Column))
    tree.width, tree.summit, tree.count = source.width, source.summit, source.count


cdef inline int climb(const Tree* tree, int c, int level) noexcept nogil:
    """The column that holds the ancestor of column c at a level."""
    while tree.column[c].top <= level:
        c = tree.column[c].parent
    return c


cdef inline void link(Tree* tree, int c, int parent) noexcept nogil:
    cdef Column* column = tree.column
    cdef int first = column[parent].child
    column[c].parent, column[c].next, column[c].previous = parent, first, NONE
    column[first].previous = c
    column[parent].child = c


cdef inline void unlink(Tree* tree, int c) noexcept nogil:
    cdef Column* column = tree.column
    cdef int previous = column[c].previous, following = column[c].next
    cdef int* pointer = &column[column[c].parent].child if previous == NONE else &column[previous].next
    pointer[0] = following
    column[following].previous = previous


cdef inline void attach(Tree* tree, int c, int target, int level) noexcept nogil:
    tree.column[c].top = level
    link(tree, c, target)
    tree.count += 1


cdef inline void apply(Tree* tree, Edit* edit) noexcept nogil:
    """Make the edit, and fill in its heir."""
    cdef Column* column = tree.column
    cdef int arrive = edit.arrive, leave = edit.leave, target = edit.target, slab = edit.slab
    cdef int heir = NONE, heir_level, c, following
    edit.heir, edit.heir_level, edit.handed = NONE, 0, False
    if leave != NONE:
        heir_level = column[leave].top
        if arrive != NONE and target == leave:
            heir, heir_level = arrive, edit.level
        c = column[leave].child
        while c != NONE:
            if <unsigned> (column[c].top - slab) < <unsigned> (heir_level - slab):
                heir, heir_level = c, column[c].top
            c = column[c].next
        edit.handed, edit.heir_level = heir != NONE, heir_level
        edit.heir = column[leave].parent if heir == NONE else heir
        if heir == leave:
            return
        unlink(tree, leave)
        if heir != NONE:
            if heir == arrive:
                arrive = NONE
            else:
                unlink(tree, heir)
                tree.count -= 1
            c = column[leave].child
            while c != NONE:
                following = column[c].next
                if column[c].top >= slab:
                    unlink(tree, c)
                    link(tree, c, heir)
                c = following
            attach(tree, heir, column[leave].parent, column[leave].top)
            if target == leave:
                target = heir
        column[leave].top = 0
        tree.count -= 1
    if arrive != NONE:
        attach(tree, arrive, target, edit.level)


cdef inline int sort_columns(const Tree* tree, int* order) noexcept nogil:
    """List the columns by the level at which they join, so that children come first. Returns the count."""
    cdef int starts[68]
    cdef int c, k, top_level = tree.column[tree.summit].bottom + 1
    memset(starts, 0, (top_level + 3) * sizeof(int))
    for c in range(tree.width):
        starts[tree.column[c].top + 1] += 1
    starts[1] = 0
    for k in range(1, top_level + 1):
        starts[k + 1] += starts[k]
    for c in range(tree.width):
        k = tree.column[c].top
        if k:
            order[starts[k]] = c
            starts[k] += 1
    return tree.count
