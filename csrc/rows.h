/* Row arithmetic of the threading HMM.
 *
 * The tree that a thread joins is stored as columns. A column follows one base node upward until it
 * joins another column; the summit column holds only the top node. A state is (column, level), and the
 * levels above the base lie side by side in the lanes of a row, so that one vector operation updates a
 * whole column. The forward probability of a state is mass * weight * scale[lane].
 */
#ifndef ARGSAMPLE_ROWS_H
#define ARGSAMPLE_ROWS_H

#include <stdint.h>

#define MAX_LANES 64
#define NONE (-1)

typedef struct {
    int parent; /* the column joined */
    int top;    /* the level at which it is joined; 0 for a column that is not in the tree */
    int bottom; /* the level of the base node; the column's states lie strictly between the two */
    int child, next, previous; /* the columns that join this one, as an unordered list */
} Column;

/* One event, in columns. A path rises on `arrive` from `slab` and joins `target` at `level`; then the
 * path of `leave` dies from `slab` up to `heir_level`. Either column may be NONE. */
typedef struct {
    int arrive, leave, target, slab, level;
    int heir, heir_level; /* the first surviving node of the old path, named in the new tree */
    int handed;           /* whether that node and those above it passed from `leave` to `heir` */
} Edit;

/* The branch that carries a mutation: part of `column`, between two times. */
typedef struct {
    const uint64_t *clade; /* a bit for each column beneath it */
    int column;
    float lower, upper;
} Branch;

/* What the thread shows at a site. Alleles are counted from that of the rest's root. */
typedef struct {
    float like[2];     /* likelihood of the thread's data, given each allele at its lower end */
    float rate;        /* chance of a mutation, per generation */
    float start;       /* time of the thread's lower end */
    float sister_rate; /* as `rate`, times the prior odds of a root with the other allele */
    float sister_start;
} Emission;

typedef struct {
    /* Set by the caller. Lanes past the top level repeat it. */
    int32_t level[MAX_LANES];
    float time[MAX_LANES], time_beneath[MAX_LANES];
    float tanh[MAX_LANES], complement[MAX_LANES]; /* T and 1 - T; the top takes 1 for both */
    float own_slab[MAX_LANES];                    /* the thread's length in each slab */
    /* Kept by the functions below. */
    float scale[MAX_LANES];
    float prior[MAX_LANES]; /* that one more lineage joins a given node, over the node's weight */
    float entering[MAX_LANES], nodes[MAX_LANES]; /* m and b of the rest */
    float *mass, *weight; /* [width][lanes]; weight is children + 1, and both are 0 where no node is */
    float *flipped;       /* [width][lanes]; zero between sites */
    uint64_t *live;       /* a bit for each column that may hold mass */
    int width;
    int root_level;  /* the highest level that several lineages enter, or 0 */
    int failed;      /* set when a normaliser was not finite and positive */
    float root_time; /* set by the caller: above this the rest is one lineage, the thread's sister */
} Table;

/* The rows that a candidate saves, in order. One uint64_t for each column follows them, with a bit for
 * each state that the traceback leaves by a jump. SOURCE holds a column, drawn by mass, as an int32_t. */
enum { SUMS, KEEP, SOURCE, ENTERING, NODES, SLABS, SAVED_ROWS };

/* The level law with the thread absent from a level (0), joining there (1) or passing through (2).
 * `reach` is the length on which a recombinant starts, times its chance to get to the level. */
typedef struct {
    float pass[3][MAX_LANES], join[3][MAX_LANES], reach[MAX_LANES];
} Law;

/* A distance is the integral of the recombination and mutation rates since the last one. */
typedef struct {
    int lanes;
    /* Start from the prior of one more lineage. */
    void (*start)(Table *, const Column *, int summit);
    /* Advance, then normalise, leaving every scale at 1. */
    void (*settle)(Table *, float distance);
    /* Saves one row: the mass that the heir took from each level. */
    void (*event)(Table *, float distance, const Edit *, float *saved);
    /* `jump` is the recombination rate over the intensity of candidates. The next two are random: the
     * odds u / (1 - u) of a uniform u, and a uniform. Returns the thread's expected length. */
    float (*candidate)(Table *, float distance, float jump, float odds, float uniform, float *saved);
    void (*recall)(const Table *, const float *saved, Law *);
    /* A site with at most one mutation in the rest. Returns whether the table must be settled. */
    int (*site)(Table *, const Emission *, const Branch *or_null);
    /* A site with several: call `flip` for each, then `tangled_site`. */
    void (*flip)(Table *, const Branch *);
    void (*tangled_site)(Table *, const Emission *);
} Rows;

/* NULL if this processor or this build lacks the instruction set: 0 baseline, 1 AVX2, 2 AVX-512. */
const Rows *rows_for(int instruction_set, int levels);

/* Subnormal numbers are slow on some processors. The first call returns what the second restores. */
unsigned flush_subnormals(void);
void restore_subnormals(unsigned previous);

#endif
