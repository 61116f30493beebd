/* Chooses among the builds of rows.c. */
#include <stddef.h>

#include "rows.h"

#define BY_LEVELS(set)                                                  \
    static const Rows *set(int levels)                                  \
    {                                                                   \
        extern const Rows set##_16, set##_32, set##_64;                 \
        return levels <= 16 ? &set##_16 : levels <= 32 ? &set##_32 : &set##_64; \
    }

BY_LEVELS(baseline)

#if defined(__x86_64__)
#include <xmmintrin.h>

BY_LEVELS(avx2)
BY_LEVELS(avx512)

unsigned flush_subnormals(void)
{
    unsigned previous = _mm_getcsr();
    _mm_setcsr(previous | 0x8040); /* flush to zero, and read subnormals as zero */
    return previous;
}

void restore_subnormals(unsigned previous) { _mm_setcsr(previous); }
#else
unsigned flush_subnormals(void) { return 0; }
void restore_subnormals(unsigned previous) { (void)previous; }
#endif

const Rows *rows_for(int instruction_set, int levels)
{
#if defined(__x86_64__)
    if (instruction_set == 1 && __builtin_cpu_supports("avx2")) return avx2(levels);
    if (instruction_set == 2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        return avx512(levels);
#endif
    return instruction_set == 0 ? baseline(levels) : NULL;
}
