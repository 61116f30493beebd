/* Built once for each instruction set and row length; setup.py defines LANES and EXPORT. */
#include "rows.h"

#include <stddef.h>

#include "vector.h"

/* Scales outside these bounds are folded into the masses. One step moves a scale by less than 1e12, so
 * neither a scale nor a mass divided by it can leave single precision. */
#define LEAST_SCALE 1e-12f
#define MOST_SCALE 1e4f
#define LONGEST_DECAY 25.0f
/* A normalised mass under this is zero, which lets the loops skip most columns of a large tree. */
#define NEGLIGIBLE 1e-25f
/* Events divide by the prior. Only a tree at odds with its samples' ages takes it this low. */
#define LEAST_PRIOR 1e-28f

#define MASS(t, c) ROW((t)->mass + (ptrdiff_t)(c) * LANES)
#define WEIGHT(t, c) ROW((t)->weight + (ptrdiff_t)(c) * LANES)
#define FLIPPED(t, c) ROW((t)->flipped + (ptrdiff_t)(c) * LANES)

/* Runs over the columns c whose bit is set in `bits`, an expression in `word`. */
#define FOR_COLUMNS(t, c, bits)                                          \
    for (int word = 0, words = ((t)->width + 63) / 64, c; word < words; word++) \
        for (uint64_t left = (bits); left && (c = 64 * word + __builtin_ctzll(left), 1); left &= left - 1)

INLINE uint64_t is_live(const Table *t, int c) { return t->live[c >> 6] >> (c & 63) & 1; }
INLINE void inherit_life(Table *t, int c, uint64_t alive) { t->live[c >> 6] |= alive << (c & 63); }

INLINE void revive_all(Table *t)
{
    for (int c = 0; c < t->width; c += 64)
        t->live[c >> 6] = t->width - c >= 64 ? ~(uint64_t)0 : ((uint64_t)1 << (t->width - c)) - 1;
}

/* The level law's three polynomials (docs/model.md), for m lineages that form b nodes. */
INLINE vec denominator(vec T, vec m) { return (T * (m - 1)) * (T * (m + 1)) + (3 * T * m + 3); }
INLINE vec join_numerator(vec T, vec m, vec b) { return T * (T * (m - b) + 3); }
INLINE vec pass_numerator(vec T, vec complement, vec b)
{
    vec y = T * (b - 2); /* this form does not cancel as T nears 1 */
    return y * ((y + T) - 3 * complement) + 3 * complement * complement;
}

INLINE void prior_of(const Table *t, const row m, const row b, row prior)
{
    row join;
    EACH(p) {
        vec T = ROW(t->tanh)[p], inverse = 1 / denominator(T, m[p]);
        prior[p] = pass_numerator(T, ROW(t->complement)[p], b[p]) * inverse;
        join[p] = join_numerator(T, m[p], b[p]) * inverse;
    }
    product_beneath(prior);
    EACH(p) prior[p] = larger(prior[p] * join[p], all(LEAST_PRIOR));
}

INLINE void set_counts(Table *t, const row m, const row b)
{
    uint64_t several = 0;
    row prior;
    prior_of(t, m, b, prior);
    EACH(p) {
        ROW(t->entering)[p] = m[p], ROW(t->nodes)[p] = b[p], ROW(t->prior)[p] = prior[p];
        several |= bits_below(all(1), m[p], p);
    }
    t->root_level = several ? t->level[0] + 63 - __builtin_clzll(several) : 0;
}

static void start(Table *t, const Column *columns, int summit)
{
    row m, b;
    int top_level = columns[summit].bottom + 1;
    EACH(p) {
        ivec level = IROW(t->level)[p];
        m[p] = only(level > top_level, all(1)), b[p] = only(level >= top_level, all(1));
    }
    for (int c = 0; c < t->width; c++)
        EACH(p) {
            ivec level = IROW(t->level)[p], own = (level > columns[c].bottom) & (level < columns[c].top);
            WEIGHT(t, c)[p] = only(own, all(c == summit ? 1 : 2));
            MASS(t, c)[p] = only(own & (ROW(t->own_slab)[p] > 0), all(1));
        }
    for (int c = 0; c < t->width; c++) {
        if (c == summit || !columns[c].top) continue;
        EACH(p) {
            ivec level = IROW(t->level)[p];
            vec joins = only(level == columns[c].top, all(1));
            vec own = only((level > columns[c].bottom) & (level < columns[c].top), all(1));
            WEIGHT(t, columns[c].parent)[p] += joins, m[p] += own + joins, b[p] += own;
        }
    }
    set_counts(t, m, b), revive_all(t);
    EACH(p) ROW(t->scale)[p] = ROW(t->prior)[p];
}

/* Each lane's mass times weight, and the factor that would normalise the masses. */
INLINE void sum_lanes(Table *t, row sums, row factor)
{
    row scaled;
    EACH(p) sums[p] = all(0);
    FOR_COLUMNS(t, c, t->live[word]) EACH(p) sums[p] += MASS(t, c)[p] * WEIGHT(t, c)[p];
    EACH(p) scaled[p] = sums[p] * ROW(t->scale)[p];
    float sum = total(scaled);
    if (!(sum > 1e-37f && sum < 1e37f)) t->failed = 1;
    EACH(p) factor[p] = only(sums[p] > 0, ROW(t->scale)[p] / sum), ROW(t->scale)[p] = all(1);
}

static void fold(Table *t)
{
    row sums, factor;
    sum_lanes(t, sums, factor);
    FOR_COLUMNS(t, c, t->live[word]) {
        uint64_t kept = 0;
        EACH(p) {
            vec mass = MASS(t, c)[p] * factor[p];
            MASS(t, c)[p] = only(mass > NEGLIGIBLE, mass);
            kept |= bits_below(all(NEGLIGIBLE), mass, p);
        }
        t->live[word] ^= (uint64_t)!kept << (c & 63);
    }
}

INLINE int strained(const Table *t)
{
    uint64_t outside = 0;
    EACH(p) {
        vec scale = ROW(t->scale)[p];
        outside |= bits_below(scale, all(LEAST_SCALE), p) | bits_below(all(MOST_SCALE), scale, p);
    }
    return outside != 0;
}

/* The length that the thread adds to the tree, less a constant. */
INLINE vec added_length(const Table *t, int p)
{
    vec time = ROW(t->time)[p];
    return (time - t->time[0]) + larger(time - t->root_time, all(0));
}

INLINE void decay(Table *t, float distance)
{
    EACH(p) ROW(t->scale)[p] *= exponential(added_length(t, p) * -distance);
}

/* Leaves the scales within one step of their bounds. */
INLINE void advance(Table *t, float distance)
{
    float longest = 2 * t->time[LANES - 1];
    if (__builtin_expect(distance * longest > LONGEST_DECAY, 0)) {
        int64_t pieces = (int64_t)(distance * longest / LONGEST_DECAY) + 1;
        distance /= (float)pieces;
        while (--pieces && !t->failed) decay(t, distance), fold(t);
    }
    decay(t, distance);
}

static void settle(Table *t, float distance) { advance(t, distance), fold(t); }

/* The order in which the recombinant and the thread are added does not matter, so the new path leaves
 * each state's ratio to its prior as it was, and the new nodes take the target's ratio. The old path's
 * death then moves mass and conserves it. */
static void event(Table *t, float distance, const Edit *edit, float *saved)
{
    advance(t, distance);
    if (strained(t)) fold(t);
    const Edit e = *edit;
    row m, b, scale, fresh, path;
    uint64_t surge = 0;
    EACH(p) {
        m[p] = ROW(t->entering)[p], b[p] = ROW(t->nodes)[p], scale[p] = ROW(t->scale)[p];
        fresh[p] = path[p] = all(0);
    }
    if (e.arrive != NONE) {
        int lane = e.level - t->level[0];
        float ratio = t->mass[(ptrdiff_t)e.target * LANES + lane] * t->scale[lane] / t->prior[lane];
        row prior;
        EACH(p) {
            ivec level = IROW(t->level)[p];
            vec joins = only(level == e.level, all(1));
            path[p] = only((level >= e.slab) & (level < e.level), all(1));
            WEIGHT(t, e.target)[p] += joins, m[p] += path[p] + joins, b[p] += path[p];
        }
        prior_of(t, m, b, prior);
        EACH(p) {
            vec gauge = ROW(t->prior)[p] / scale[p];
            fresh[p] = only(path[p] * ROW(t->own_slab)[p] > 0, ratio * gauge);
            scale[p] = prior[p] / gauge;
            surge |= bits_below(all(MOST_SCALE), fresh[p] * scale[p], p);
        }
    }
    row old_mass, old_weight;
    uint64_t was_live = 0;
    if (e.leave != NONE) {
        was_live = is_live(t, e.leave);
        EACH(p) {
            ivec beneath = IROW(t->level)[p] < e.slab;
            old_mass[p] = MASS(t, e.leave)[p], old_weight[p] = WEIGHT(t, e.leave)[p];
            MASS(t, e.leave)[p] = only(beneath, old_mass[p]);
            WEIGHT(t, e.leave)[p] = only(beneath, old_weight[p]);
        }
    }
    if (e.arrive != NONE) {
        inherit_life(t, e.arrive, is_live(t, e.target));
        EACH(p) MASS(t, e.arrive)[p] += fresh[p], WEIGHT(t, e.arrive)[p] += 2 * path[p];
    }
    if (e.leave != NONE) {
        row mass, weight, taken;
        inherit_life(t, e.heir, was_live);
        EACH(p) {
            ivec level = IROW(t->level)[p], heir = level == e.heir_level, above = level >= e.heir_level;
            vec dead = only((level >= e.slab) & ~above, all(1));
            mass[p] = MASS(t, e.heir)[p] + only(above, old_mass[p]);
            weight[p] = WEIGHT(t, e.heir)[p] + only(above, old_weight[p]);
            taken[p] = choose(heir, mass[p] * weight[p], 2 * dead * old_mass[p]) * scale[p];
            weight[p] -= only(heir, all(1)), m[p] -= dead + only(heir, all(1)), b[p] -= dead;
            ROW(saved)[p] = taken[p];
        }
        float inherited = total(taken);
        EACH(p) {
            ivec heir = IROW(t->level)[p] == e.heir_level;
            MASS(t, e.heir)[p] = choose(heir, inherited * (1 / (weight[p] * scale[p])), mass[p]);
            WEIGHT(t, e.heir)[p] = weight[p];
        }
    }
    EACH(p) ROW(t->scale)[p] = scale[p];
    set_counts(t, m, b);
    if (surge) fold(t);
}

INLINE void law_of(const Table *t, const float *saved, Law *law)
{
    EACH(p) {
        vec T = ROW(t->tanh)[p], complement = ROW(t->complement)[p];
        vec m = ROW(saved + ENTERING * LANES)[p], b = ROW(saved + NODES * LANES)[p];
        vec without = 1 / denominator(T, m), with = 1 / denominator(T, m + 1);
        ROW(law->pass[0])[p] = pass_numerator(T, complement, b) * without;
        ROW(law->pass[1])[p] = pass_numerator(T, complement, b) * with;
        ROW(law->pass[2])[p] = pass_numerator(T, complement, b + 1) * with;
        ROW(law->join[0])[p] = join_numerator(T, m, b) * without;
        ROW(law->join[1])[p] = join_numerator(T, m + 1, b) * with;
        ROW(law->join[2])[p] = join_numerator(T, m, b) * with;
        ROW(law->reach)[p] = ROW(saved + SLABS * LANES)[p];
    }
    carry_up(ROW(law->reach), ROW(law->pass[2]));
}

static void recall(const Table *t, const float *saved, Law *law) { law_of(t, saved, law); }

/* The traceback visits one state, so all states can share its random numbers. Drawing its choices here
 * saves a bit for each state in place of the whole table. */
static float candidate(Table *t, float distance, float jump, float odds, float uniform, float *saved)
{
    advance(t, distance);
    row raw, factor, sums, length;
    sum_lanes(t, raw, factor);
    EACH(p) {
        vec own = ROW(t->own_slab)[p];
        vec sister = ROW(t->time)[p] - larger(ROW(t->time_beneath)[p], all(t->root_time));
        ROW(saved + SUMS * LANES)[p] = sums[p] = raw[p] * factor[p];
        ROW(saved + ENTERING * LANES)[p] = ROW(t->entering)[p];
        ROW(saved + NODES * LANES)[p] = ROW(t->nodes)[p];
        ROW(saved + SLABS * LANES)[p] = own + only((own > 0) & (sister > 0), sister);
        length[p] = sums[p] * added_length(t, p);
    }
    Law law __attribute__((aligned(64)));
    law_of(t, saved, &law);
    const vec *reach = ROW(law.reach);
    row above, rising, onward, loops, ones, keep, inflow, threshold, target, running;
    EACH(p) {
        above[p] = sums[p], ones[p] = all(1);
        rising[p] = sums[p] * reach[p] * ROW(law.pass[1])[p];
        onward[p] = SHIFTED(ROW(law.pass[0]), p, 1, 0); /* `rising` has passed its own lane already */
        loops[p] = 2 * reach[p] * ROW(law.join[2])[p];
    }
    sum_from(above), carry_up(rising, onward), carry_up(loops, ones);
    ivec source[PARTS];
    EACH(p) {
        vec same_level = reach[p] * ROW(law.join[1])[p];
        inflow[p] = jump * (reach[p] * ROW(law.join[2])[p] * SHIFTED(above, p, 1, 0) + same_level * sums[p] +
                            ROW(law.join[0])[p] * SHIFTED(rising, p, -1, 0));
        ROW(saved + KEEP * LANES)[p] = keep[p] = 1 + jump * (SHIFTED(loops, p, -1, 0) + same_level);
        keep[p] *= factor[p], threshold[p] = odds * inflow[p], target[p] = uniform * raw[p];
        running[p] = all(0), source[p] = (ivec){0} - 1;
    }
    uint64_t *jumps = (uint64_t *)(saved + SAVED_ROWS * LANES);
    float *masses = t->mass, *weights = t->weight;
    for (int c = 0, width = t->width; c < width; c++, masses += LANES, weights += LANES) {
        uint64_t stays = 0;
        EACH(p) {
            vec mass = ROW(masses)[p], weight = ROW(weights)[p], kept = mass * keep[p];
            source[p] -= running[p] < target[p], running[p] += mass * weight;
            stays |= bits_below(threshold[p], kept, p);
            ROW(masses)[p] = kept + only(weight > 0, inflow[p]);
        }
        jumps[c] = ~stays;
    }
    EACH(p) IROW(saved + SOURCE * LANES)[p] = source[p];
    revive_all(t);
    return total(length) + t->own_slab[0];
}

/* The thread's likelihood where it joins a lineage that has the root's allele, and the other allele. */
INLINE void emissions(const Table *t, const Emission *e, row root, row other)
{
    EACH(p) {
        vec time = ROW(t->time)[p], own = (time - e->start) * e->rate;
        vec sister = larger(time - e->sister_start, all(0)) * e->sister_rate;
        root[p] = e->like[0] + e->like[1] * (own + sister), other[p] = e->like[1] + e->like[0] * own;
    }
}

/* The chance that a point of the branch's column lies beneath the mutation. */
INLINE vec beneath(const Table *t, const Branch *branch, int p)
{
    vec share = (branch->upper - ROW(t->time)[p]) / (branch->upper - branch->lower);
    return smaller(larger(share, all(0)), all(1));
}

/* The side that suits the thread goes into the scale, so only the other side's columns are touched. */
static int site(Table *t, const Emission *e, const Branch *branch)
{
    row root, other, ratio;
    emissions(t, e, root, other);
    if (!branch) {
        EACH(p) ROW(t->scale)[p] *= root[p];
        return strained(t);
    }
    int carrier = e->like[1] > e->like[0], own = branch->column;
    EACH(p) {
        ivec inside = (ivec){0} - carrier;
        vec suits = choose(inside, other[p], root[p]), share = beneath(t, branch, p);
        ratio[p] = choose(inside, root[p], other[p]) / suits, share = choose(inside, 1 - share, share);
        ROW(t->scale)[p] *= suits;
        root[p] = MASS(t, own)[p] * (share * ratio[p] + (1 - share));
    }
    float *masses = t->mass;
    FOR_COLUMNS(t, c, (branch->clade[word] ^ -(uint64_t)carrier) & t->live[word])
        EACH(p) ROW(masses + (ptrdiff_t)c * LANES)[p] *= ratio[p];
    EACH(p) MASS(t, own)[p] = root[p];
    return strained(t);
}

static void flip(Table *t, const Branch *branch)
{
    FOR_COLUMNS(t, c, branch->clade[word] & t->live[word])
        EACH(p) {
            vec share = c == branch->column ? beneath(t, branch, p) : all(1), before = FLIPPED(t, c)[p];
            FLIPPED(t, c)[p] = before * (1 - share) + (1 - before) * share;
        }
}

static void tangled_site(Table *t, const Emission *e)
{
    row root, other;
    emissions(t, e, root, other);
    FOR_COLUMNS(t, c, t->live[word])
        EACH(p) {
            vec share = FLIPPED(t, c)[p];
            MASS(t, c)[p] *= share * other[p] + (1 - share) * root[p], FLIPPED(t, c)[p] = all(0);
        }
}

const Rows EXPORT = {LANES, start, settle, event, candidate, recall, site, flip, tangled_site};
