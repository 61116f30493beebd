cdef struct Arena:
    void* newest  # a chain of allocations, freed together


cdef void* take(Arena* arena, size_t count, size_t size) except NULL nogil
cdef int grow(Arena* arena, void* pointer, Py_ssize_t* capacity, Py_ssize_t needed, size_t size) except -1 nogil
cdef void release(Arena* arena) noexcept nogil
cdef void* address(array, dtype) except? NULL
cdef object to_array(const void* data, Py_ssize_t count, dtype)


cdef inline int reserve(
    Arena* arena, void* pointer, Py_ssize_t* capacity, Py_ssize_t needed, size_t size
) except -1 nogil:
    """Make room for `needed` items in the array whose pointer lies at `pointer`."""
    return grow(arena, pointer, capacity, needed, size) if needed > capacity[0] else 0
