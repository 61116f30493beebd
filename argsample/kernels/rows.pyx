"""The choice of instruction set. Every choice gives the same draws."""

import os

from argsample.errors import InputError


cdef extern from "rows.h" nogil:
    const Rows* rows_for(int instruction_set, int levels)
    unsigned flush_subnormals()
    void restore_subnormals(unsigned previous)

NAMES = ("baseline", "avx2", "avx512")
cdef int chosen = 0


def available():
    """The instruction sets that this processor has, slowest first."""
    return [name for index, name in enumerate(NAMES) if rows_for(index, 1) != NULL]


def instruction_set():
    return NAMES[chosen]


def use(name):
    global chosen
    if name not in available():
        raise InputError(f"ARGSAMPLE_INSTRUCTION_SET is {name!r}. This processor has: {', '.join(available())}.")
    chosen = NAMES.index(name)


cdef const Rows* chosen_rows(int levels) noexcept nogil:
    return rows_for(chosen, levels)


cdef unsigned begin_arithmetic() noexcept nogil:
    return flush_subnormals()


cdef void end_arithmetic(unsigned previous) noexcept nogil:
    restore_subnormals(previous)


use(os.environ.get("ARGSAMPLE_INSTRUCTION_SET", available().pop()))
