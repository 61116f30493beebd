"""Gives each discrete node a small binary genealogy inside its cell, one subtree move for each event."""

from libc.math cimport INFINITY, exp, expm1, log1p

from argsample.kernels.memory cimport take
from argsample.kernels.random cimport choose, uniform
from argsample.kernels.rows cimport NONE


cdef int begin_genealogy(Genealogy* g, Arena* arena, Py_ssize_t events, Py_ssize_t rescalings) except -1 nogil:
    cdef int i, samples = g.setting.samples
    g.nodes = <Node*> take(arena, (2 + rescalings) * samples + events, sizeof(Node))
    g.edges = <Edge*> take(arena, 4 * (1 + rescalings) * samples + 6 * events, sizeof(Edge))
    g.branches = <int*> take(arena, 2 * samples, sizeof(int))
    g.weights = <double*> take(arena, 2 * samples, sizeof(double))
    g.node_count, g.root, g.scale = samples, NONE, 1
    for i in range(samples):
        g.nodes[i].time, g.nodes[i].scale, g.nodes[i].level = g.setting.age[i], 1, g.setting.bottom[i]
        g.nodes[i].parent = g.nodes[i].child[0] = g.nodes[i].child[1] = NONE
    return 0


cdef inline void set_parent(Genealogy* g, int child, int parent, double position) noexcept nogil:
    cdef Node* node = &g.nodes[child]
    if node.parent != NONE and node.since < position:
        g.edges[g.edge_count] = Edge(node.since, position, node.parent, child)
        g.edge_count += 1
    node.parent, node.since = parent, position


cdef inline void replace(Genealogy* g, int old, int new, double position) noexcept nogil:
    """Hang `new` where `old` hangs."""
    cdef int parent = g.nodes[old].parent
    set_parent(g, new, parent, position)
    if parent == NONE:
        g.root = new
    else:
        g.nodes[parent].child[g.nodes[parent].child[1] == old] = new


cdef int draw_landing(Genealogy* g, int target, int level, double earliest, double* time) noexcept nogil:
    """Where a rising lineage meets the branches that a discrete node has in its cell.

    All points of those branches are alike, but for the chance of surviving to them, which is taken at the
    cell's mean number of lineages.
    """
    cdef double low, high, lineages = -0.5 * g.merges[level]
    cdef double floor = max(g.cell_edge[level - 1], earliest)
    cdef double ceiling = g.cell_edge[level] if level < g.setting.top_level else INFINITY
    cdef const Node* node
    cdef int i = 0, count = 1, k
    for k in range(1, level + 1):
        lineages += g.entrants[k] - g.merges[k - 1]
    cdef double rate = lineages * g.pair_rate[level]
    g.branches[0] = g.root if target == g.setting.samples else highest_node(g, target, level)
    while i < count:
        node = &g.nodes[g.branches[i]]
        if node.level == level:
            g.branches[count], g.branches[count + 1] = node.child[0], node.child[1]
            count += 2
        i += 1
    if count > 1:
        for i in range(count):
            node = &g.nodes[g.branches[i]]
            low, high = max(node.time, floor), g.nodes[node.parent].time if i else ceiling
            g.weights[i] = max(-exp(rate * (floor - low)) * expm1(rate * (low - high)), 0) if low < high else 0
    i = choose(g.random, g.weights, count) if count > 1 else 0
    node = &g.nodes[g.branches[i]]
    low, high = max(node.time, floor), g.nodes[node.parent].time if i else ceiling
    time[0] = low - log1p(uniform(g.random) * expm1(rate * (low - high))) / rate
    return g.branches[i]


cdef inline void insert(
    Genealogy* g, int old, int first, int second, int level, double time, double position
) noexcept nogil:
    """Hang a new node with two children where `old` hangs."""
    cdef int new = g.node_count
    g.node_count += 1
    g.nodes[new].time, g.nodes[new].scale, g.nodes[new].level, g.nodes[new].parent = time, g.scale, level, NONE
    g.nodes[new].child[0], g.nodes[new].child[1] = first, second
    replace(g, old, new, position)
    set_parent(g, first, new, position)
    set_parent(g, second, new, position)


cdef inline void join(Genealogy* g, int rising, int branch, int level, double time, double position) noexcept nogil:
    insert(g, branch, rising, branch, level, time, position)
    g.merges[level] += 1


cdef void rescale(Genealogy* g, double scale, double position) noexcept nogil:
    """A node has one time, so where the local scale changes, every inner node gives way to a copy."""
    cdef const Node* node
    cdef int old, count = g.root != NONE
    g.scale, g.branches[0] = scale, g.root
    while count:
        count -= 1
        old = g.branches[count]
        if old >= g.setting.samples:
            node = &g.nodes[old]
            insert(g, old, node.child[0], node.child[1], node.level, node.time, position)
            set_parent(g, old, NONE, position)
            g.branches[count], g.branches[count + 1] = node.child[0], node.child[1]
            count += 2


cdef void graft_sample(Genealogy* g, int sample, int target, int level, double position) noexcept nogil:
    cdef double time
    cdef int branch
    if g.root == NONE:
        g.root = sample
    else:
        branch = draw_landing(g, target, level, g.nodes[sample].time, &time)
        join(g, sample, branch, level, time, position)
    g.entrants[g.setting.bottom[sample] + 1] += 1


cdef void recombine(Genealogy* g, int lineage, int slab, int target, int level, double position) noexcept nogil:
    """The recombinant lands while its old path is still there, and may land on it."""
    cdef double time
    cdef int rising = highest_node(g, lineage, slab - 1), parent = g.nodes[rising].parent
    cdef int branch = draw_landing(g, target, level, g.nodes[rising].time, &time)
    if branch == rising:
        return
    cdef int sibling = g.nodes[parent].child[g.nodes[parent].child[0] == rising]
    replace(g, parent, sibling, position)
    set_parent(g, parent, NONE, position)
    g.merges[g.nodes[parent].level] -= 1
    join(g, rising, sibling if branch == parent else branch, level, time, position)


cdef void end_genealogy(Genealogy* g, double position) noexcept nogil:
    cdef int node
    for node in range(g.node_count):
        set_parent(g, node, NONE, position)
