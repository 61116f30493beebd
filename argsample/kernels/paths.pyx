"""A draw of the path of a small hidden Markov model."""

from libc.stdint cimport int32_t, uint64_t

from argsample.kernels.memory cimport address
from argsample.kernels.random cimport choose

import numpy as np


def draw_path(start, transitions, likelihoods, uint64_t seed):
    """`transitions` is [from, to], and `likelihoods` is [steps, states]."""
    filtered, path = likelihoods.copy(), np.empty(len(likelihoods), np.int32)
    filtered[0] *= start
    cdef double* rows = <double*> address(filtered, np.float64)
    cdef const double* chances = <const double*> address(transitions, np.float64)
    cdef int32_t* states = <int32_t*> address(path, np.int32)
    cdef Py_ssize_t step, steps = len(path)
    cdef int i, j, count = len(start)
    cdef double total, reach
    cdef double* row
    with nogil:
        for step in range(1, steps):
            row, total = rows + step * count, 0
            for i in range(count):
                total += row[i - count]
            for j in range(count):
                reach = 0
                for i in range(count):
                    reach += row[i - count] * chances[i * count + j]
                row[j] *= reach / total
        for step in range(steps - 1, -1, -1):
            row = rows + step * count
            if step + 1 < steps:
                for i in range(count):
                    row[i] *= chances[i * count + states[step + 1]]
            states[step] = choose(&seed, row, count)
    return path
