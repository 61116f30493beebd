from argsample.kernels.band cimport Projection, Site


cdef int new_mutation(Projection* p, Site* site) except -1 nogil
cdef int project_sites(Projection* p, double exposure, int slots) except -1 nogil
