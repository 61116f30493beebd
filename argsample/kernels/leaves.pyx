"""What the trees say of each sample's allele, apart from the sample's own call."""

cimport cython

from argsample.kernels.memory cimport address
from argsample.kernels.pruning cimport Limb, draw_mutations, prune
from argsample.kernels.walk cimport Walk

import numpy as np


@cython.final
cdef class Leaves(Walk):
    cdef float* odds

    cdef int on_site(self, Py_ssize_t site) except -1 nogil:
        cdef float* odds = self.odds + site * self.setting.samples
        cdef int* allele = self.pruner.allele
        cdef const Limb* limb
        cdef int i, count, done = 0
        prune(&self.pruner, &self.setting, &self.tree, site)
        count = draw_mutations(&self.pruner, &self.random)
        allele[self.pruner.root] = self.pruner.root_allele
        for i in range(self.pruner.limb_count - 1, -1, -1):  # a column's lowest limb is written last
            limb = &self.pruner.limbs[i]
            if limb.chance > 0:
                odds[limb.column] = 1 / limb.chance if allele[limb.above] else limb.chance
            allele[limb.column] = allele[limb.above]
            if done < count and self.pruner.mutated[done] == i:
                allele[limb.column] ^= 1
                done += 1
        return 0


def leaf_odds(model, arg, seed):
    """Draw the allele of every inner node. Returns [sites, samples]: the odds of allele 1, given the parent's."""
    cdef Leaves leaves = Leaves(model, arg, seed)
    odds = np.empty((leaves.setting.sites, leaves.setting.samples), np.float32)
    leaves.odds = <float*> address(odds, np.float32)
    with nogil:
        leaves.run()
    return odds
