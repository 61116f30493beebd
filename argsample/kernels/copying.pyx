"""A first guess at unknown phase, under the copying model of Li and Stephens (2003).

Rethreading moves one haplotype at a time, so it cannot undo a switch error, in which two trade places.
Here a switch is one Gibbs step: it only exchanges the two haplotypes' backward messages.
"""

cimport cython
from libc.stdint cimport int8_t, int32_t, uint64_t

from argsample.kernels.memory cimport Arena, address, release, take
from argsample.kernels.random cimport choose

import numpy as np

cdef enum:
    WINDOW = 4096  # sites whose backward messages are held at once
    LOOKAHEAD = 512  # further sites that they take into account


cdef inline float dot(const float* x, const float* y, int count) noexcept nogil:
    """`count` is a multiple of 8: separate sums let the compiler use vectors."""
    cdef float sums[8]
    cdef int i, lane
    for lane in range(8):
        sums[lane] = 0
    for i in range(0, count, 8):
        for lane in range(8):
            sums[lane] += x[i + lane] * y[i + lane]
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]))


@cython.final
cdef class Copying:
    cdef Arena arena
    cdef uint64_t random
    cdef Py_ssize_t sites
    cdef int width  # haplotypes, rounded up
    cdef float* alleles  # [sites, width]: the chance of allele 1 in a copy of each haplotype
    cdef const float* jumps  # [sites]: the chance of a new template between the site before and this one
    cdef float* templates  # the prior over haplotypes, which leaves out the individual's own
    cdef float* present  # 1 for each of those
    cdef float* backward  # [WINDOW + LOOKAHEAD, 2, width]
    cdef float* forward  # [2, width]
    cdef float* options  # [2, 2, width]: each forward message, times each of the two calls' emissions

    def __dealloc__(self):
        release(&self.arena)

    cdef inline void emit(self, const float* message, Py_ssize_t site, int haplotype, float* result) noexcept nogil:
        cdef const float* alleles = self.alleles + site * self.width
        cdef float base = 1 - alleles[haplotype], slope = 2 * alleles[haplotype] - 1
        cdef int i
        for i in range(self.width):
            result[i] = message[i] * (base + slope * alleles[i])

    cdef inline void jump(self, const float* message, float chance, float* result) noexcept nogil:
        cdef float stay = (1 - chance) / dot(message, self.present, self.width)
        cdef int i
        for i in range(self.width):
            result[i] = message[i] * stay + chance * self.templates[i]

    cdef void look_back(self, int first, Py_ssize_t start) noexcept nogil:
        cdef Py_ssize_t site, end = min(start + WINDOW + LOOKAHEAD, self.sites)
        cdef float* message
        cdef int side
        for side in range(2):
            message = self.backward + (2 * (end - 1 - start) + side) * self.width
            self.jump(self.templates, 1, message)
            for site in range(end - 1, start, -1):
                self.emit(message, site, first + side, self.options)
                message -= 2 * self.width
                self.jump(self.options, self.jumps[site], message)

    cdef void rephase(
        self, int first, const int32_t* sites, const int32_t* sets, int8_t* swaps, Py_ssize_t pairs, bint anchored
    ) noexcept nogil:
        """One scan along an individual. An `anchored` one has heterozygous calls of known phase too."""
        cdef double weights[4]
        cdef const float* backward
        cdef float* alleles
        cdef Py_ssize_t site, pair = 0
        cdef bint continues
        cdef int side, choice, here = 0, onward = 0, width = self.width
        for side in range(2):
            self.jump(self.templates, 1, self.forward + side * width)
        for site in range(self.sites):
            if site % WINDOW == 0:
                self.look_back(first, site)
            if pair < pairs and sites[pair] == site:
                if pair == 0 or sets[pair] != sets[pair - 1]:
                    continues = pair + 1 < pairs and sets[pair + 1] == sets[pair]
                    backward = self.backward + 2 * (site % WINDOW) * width
                    for choice in range(4):
                        side, here = choice >> 1, choice & 1
                        self.emit(self.forward + side * width, site, first + here, self.options + choice * width)
                    for choice in range(4):  # whether to swap here, and whether from the next set on
                        here, onward = choice >> 1, choice & 1
                        weights[choice] = dot(self.options + here * width, backward + onward * width, width) * dot(
                            self.options + (3 - here) * width, backward + (1 - onward) * width, width
                        )
                        if (anchored and onward) or (continues and not anchored and here != onward):
                            weights[choice] = 0
                    choice = choose(&self.random, weights, 4)
                    here, onward = choice >> 1, choice & 1
                if here:
                    alleles = self.alleles + site * width + first
                    alleles[0], alleles[1] = alleles[1], alleles[0]
                    swaps[pair] ^= 1
                pair += 1
            for side in range(2 if site + 1 < self.sites else 0):
                self.emit(self.forward + side * width, site, first + side, self.options)
                self.jump(self.options, self.jumps[site + 1], self.forward + side * width)


def rephase(alleles, jumps, int haplotypes, int first, sites, sets, bint anchored, uint64_t seed):
    """Redraw the phase of haplotypes `first` and `first + 1` in `alleles`, whose rows are padded to a
    multiple of 8. Their pairs of unknown order lie at `sites`. Returns which of those were swapped."""
    cdef Copying c = Copying()
    cdef Py_ssize_t pairs = len(sites)
    cdef int i
    c.random, c.sites, c.width = seed, alleles.shape[0], alleles.shape[1]
    c.alleles, c.jumps = <float*> address(alleles, np.float32), <const float*> address(jumps, np.float32)
    c.templates = <float*> take(&c.arena, c.width, sizeof(float))
    c.present = <float*> take(&c.arena, c.width, sizeof(float))
    c.forward = <float*> take(&c.arena, 2 * c.width, sizeof(float))
    c.options = <float*> take(&c.arena, 4 * c.width, sizeof(float))
    c.backward = <float*> take(&c.arena, 2 * min(WINDOW + LOOKAHEAD, c.sites), c.width * sizeof(float))
    for i in range(haplotypes):
        c.present[i] = i != first and i != first + 1
        c.templates[i] = c.present[i] / (haplotypes - 2)
    swaps = np.zeros(pairs, np.bool_)
    cdef const int32_t* at = <const int32_t*> address(sites, np.int32)
    cdef const int32_t* labels = <const int32_t*> address(sets, np.int32)
    cdef int8_t* swapped = <int8_t*> address(swaps, np.bool_)
    with nogil:
        c.rephase(first, at, labels, swapped, pairs, anchored)
    return swaps
