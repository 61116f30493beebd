"""A pass over an ARG from left to right, for the kernels that do not rethread."""

from argsample.kernels.memory cimport release
from argsample.kernels.pruning cimport allocate_pruner
from argsample.kernels.setting cimport plant, read_setting, read_span, replay
from argsample.kernels.tree cimport allocate_tree, sort_columns


cdef class Walk:
    """Subclasses override the methods named `on_`, and find the current tree in `tree`."""

    def __cinit__(self, model, arg, uint64_t seed):
        self.random = seed
        self.arrays = read_setting(&self.setting, model)
        read_span(&self.span, &self.arena, &self.setting, arg)
        allocate_tree(&self.tree, &self.arena, self.setting.samples + 1)
        allocate_pruner(&self.pruner, &self.arena, self.setting.samples)

    def __dealloc__(self):
        release(&self.arena)

    cdef int run(self) except -1 nogil:
        cdef Py_ssize_t i, site = 0
        cdef Edit edit
        cdef double end
        cdef int c
        plant(&self.tree, &self.setting, &self.span)
        for i in range(sort_columns(&self.tree, self.pruner.order) - 1, -1, -1):
            c = self.pruner.order[i]
            self.on_sample(c, self.span.parent[c], self.span.level[c])
        for i in range(self.span.count + 1):
            end = self.span.events[i].position if i < self.span.count else self.span.end
            self.pruner.sorted = False
            self.on_tree(end)
            while site < self.setting.sites and self.setting.site_position[site] < end:
                self.on_site(site)
                site += 1
            if i < self.span.count:
                replay(&self.tree, &self.span.events[i], &edit)
                self.on_event(&self.span.events[i], &edit)
        return 0

    cdef int on_sample(self, int sample, int target, int level) except -1 nogil:
        """The first tree, one path at a time, each after the path that it joins."""

    cdef int on_tree(self, double end) except -1 nogil:
        """Each tree, before its sites."""

    cdef int on_site(self, Py_ssize_t site) except -1 nogil:
        pass

    cdef int on_event(self, const Event* event, const Edit* edit) except -1 nogil:
        """After the tree has changed."""
