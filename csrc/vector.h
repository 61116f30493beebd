/* A row of LANES floats, held in as many of the processor's vectors as it takes.
 *
 * Operations across lanes are defined on the whole row, so every instruction set sums in one order.
 */
#ifndef ARGSAMPLE_VECTOR_H
#define ARGSAMPLE_VECTOR_H

#include <stdint.h>
#if defined(__SSE2__)
#include <immintrin.h>
#endif

#define FOUR_FROM(i) (i), (i) + 1, (i) + 2, (i) + 3
#if defined(__AVX512F__)
#define WIDTH 16
#define INDICES_FROM(i) FOUR_FROM(i), FOUR_FROM((i) + 4), FOUR_FROM((i) + 8), FOUR_FROM((i) + 12)
#elif defined(__AVX2__)
#define WIDTH 8
#define INDICES_FROM(i) FOUR_FROM(i), FOUR_FROM((i) + 4)
#else
#define WIDTH 4
#define INDICES_FROM(i) FOUR_FROM(i)
#endif

#define PARTS (LANES / WIDTH)
#define EACH(p) _Pragma("GCC unroll 16") for (int p = 0; p < PARTS; p++)
#define INLINE static inline __attribute__((always_inline))

typedef float vec __attribute__((vector_size(4 * WIDTH), may_alias));
typedef int32_t ivec __attribute__((vector_size(4 * WIDTH), may_alias));
typedef vec row[PARTS];

/* Views of arrays that are aligned to 64 bytes. */
#define ROW(floats) ((vec *)(floats))
#define IROW(ints) ((ivec *)(ints))

/* WIDTH neighbouring lanes of a followed by b. */
#if defined(__clang__)
#define WINDOW(a, b, i) __builtin_shufflevector(a, b, INDICES_FROM(i))
#else
#define WINDOW(a, b, i) __builtin_shuffle(a, b, (ivec){INDICES_FROM(i)})
#endif

INLINE vec all(float x) { return x - (vec){0}; }
INLINE vec only(ivec where, vec x) { return (vec)(where & (ivec)x); }
INLINE vec choose(ivec where, vec x, vec y) { return (vec)((where & (ivec)x) | (~where & (ivec)y)); }
INLINE vec larger(vec x, vec y) { return choose(x > y, x, y); }
INLINE vec smaller(vec x, vec y) { return choose(x < y, x, y); }

/* A bit for each lane of part p in which x < y. */
INLINE uint64_t bits_below(vec x, vec y, int p)
{
    uint64_t bits = 0;
#if defined(__AVX512F__)
    bits = _mm512_cmp_ps_mask(x, y, _CMP_LT_OQ);
#elif defined(__AVX2__)
    bits = (unsigned)_mm256_movemask_ps((vec)(x < y));
#elif defined(__SSE2__)
    bits = (unsigned)_mm_movemask_ps((vec)(x < y));
#else
    for (int i = 0; i < WIDTH; i++) bits |= (uint64_t)(x[i] < y[i]) << i;
#endif
    return bits << (p * WIDTH);
}

INLINE vec part_or(const row x, int p, float fill) { return 0 <= p && p < PARTS ? x[p] : all(fill); }

/* Part p of the row whose lane i is x[i + by], or `fill` outside x. `by` is a constant. */
#define SHIFTED(x, p, by, fill)                                                \
    WINDOW(part_or(x, (p) + ((by) + LANES) / WIDTH - PARTS, fill),             \
           part_or(x, (p) + ((by) + LANES) / WIDTH - PARTS + 1, fill), ((by) + LANES) % WIDTH)

#if LANES == 16
#define DOUBLINGS(STEP) STEP(1) STEP(2) STEP(4) STEP(8)
#elif LANES == 32
#define DOUBLINGS(STEP) STEP(1) STEP(2) STEP(4) STEP(8) STEP(16)
#else
#define DOUBLINGS(STEP) STEP(1) STEP(2) STEP(4) STEP(8) STEP(16) STEP(32)
#endif

/* Each lane becomes the product of the lanes beneath it. */
INLINE void product_beneath(row x)
{
    row y;
    EACH(p) y[p] = SHIFTED(x, p, -1, 1);
#define STEP(by) EACH(p) x[p] = y[p] * SHIFTED(y, p, -by, 1); EACH(p) y[p] = x[p];
    DOUBLINGS(STEP)
#undef STEP
}

/* Each lane becomes the sum of itself and the lanes above it. */
INLINE void sum_from(row x)
{
    row y;
#define STEP(by) EACH(p) y[p] = x[p] + SHIFTED(x, p, by, 0); EACH(p) x[p] = y[p];
    DOUBLINGS(STEP)
#undef STEP
}

INLINE float total(const row x)
{
    row y;
    EACH(p) y[p] = x[p];
    sum_from(y);
    return y[0][0];
}

/* x[i] += carry[i - 1] * x[i - 1], from the lowest lane up. */
INLINE void carry_up(row x, const row carry)
{
    row factor, next_x, next_factor;
    EACH(p) factor[p] = SHIFTED(carry, p, -1, 0);
#define STEP(by)                                                  \
    EACH(p) next_x[p] = x[p] + factor[p] * SHIFTED(x, p, -by, 0); \
    EACH(p) next_factor[p] = factor[p] * SHIFTED(factor, p, -by, 0); \
    EACH(p) x[p] = next_x[p], factor[p] = next_factor[p];
    DOUBLINGS(STEP)
#undef STEP
}

/* exp(x) for |x| < 87, to two parts in ten million. */
INLINE vec exponential(vec x)
{
    const float rounder = 0x1.8p23f; /* adding it leaves the nearest integer in the low bits */
    vec shifted = x * 1.44269504f + rounder;
    vec r = x - (shifted - rounder) * 0.693147181f, r2 = r * r;
    vec series = (1 + r) + r2 * ((0.49999994f + r * 0.16666521f) +
                                 r2 * ((0.04166839f + r * 0.00836871f) + r2 * 0.00138146f));
    typedef uint32_t uvec __attribute__((vector_size(4 * WIDTH)));
    return (vec)((uvec)series + ((uvec)shifted << 23));
}

#endif
