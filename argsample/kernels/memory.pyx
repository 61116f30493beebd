"""Scratch memory that can be had without the GIL, and passage to and from NumPy."""

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

import numpy as np


cdef void* take(Arena* arena, size_t count, size_t size) except NULL nogil:
    """Zeroed memory, aligned for the widest vectors."""
    cdef void** block = <void**> calloc(count * size + 64, 1)
    if block == NULL:
        with gil:
            raise MemoryError(f"could not allocate {count * size} bytes")
    block[0] = arena.newest
    arena.newest = block
    return <void*> ((<size_t> block + 64) & ~(<size_t> 63))


cdef int grow(Arena* arena, void* pointer, Py_ssize_t* capacity, Py_ssize_t needed, size_t size) except -1 nogil:
    cdef void* old
    cdef void* new = take(arena, 2 * needed, size)
    memcpy(&old, pointer, sizeof(old))
    if capacity[0]:
        memcpy(new, old, capacity[0] * size)
    memcpy(pointer, &new, sizeof(new))
    capacity[0] = 2 * needed
    return 0


cdef void release(Arena* arena) noexcept nogil:
    cdef void* block
    while arena.newest != NULL:
        block = arena.newest
        arena.newest = (<void**> block)[0]
        free(block)


cdef void* address(array, dtype) except? NULL:
    """The data of a contiguous array, which the caller must keep alive. NULL for None."""
    cdef Py_buffer view
    if array is None:
        return NULL
    if array.dtype != dtype:
        raise TypeError(f"expected an array of {np.dtype(dtype)}, not {array.dtype}")
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void* data = view.buf
    PyBuffer_Release(&view)
    return data


cdef object to_array(const void* data, Py_ssize_t count, dtype):
    array = np.empty(count, dtype)
    if count:
        memcpy(address(array, dtype), data, array.nbytes)
    return array
