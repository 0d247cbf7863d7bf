/* Flat profiles: useful time by function and by line, with each thread's part. */
#ifndef MPIPROF_REPORT_ANALYSIS_SAMPLES_HOTSPOTS_H
#define MPIPROF_REPORT_ANALYSIS_SAMPLES_HOTSPOTS_H

#include "report/analysis/own_code.h"
#include "report/analysis/samples/sample.h"
#include "report/analysis/spread.h"

/* All but `self` count a sample once however often the code is on its stack, and are unknown unless
 * stacks are whole. */
struct hot_figures {
    struct sample_figures self;
    wide_int total_ns;   /* useful time in it and in all that it called */
    wide_int waiting_ns; /* in the waits under it; of MPI and OpenMP, only their CPU time */
    wide_int total_samples;
};

void hot_figures_add(struct hot_figures *sum, const struct hot_figures *part);

struct hot_thread {
    int64_t rank;
    int64_t thread;
    struct hot_figures figures;
};

/* A part of some code's self time, by the user's line that it was on or under. */
struct hot_call {
    const struct code_line *line;      /* NULL if there is none */
    const struct code_function *entry; /* as in struct own_call */
    wide_int time_ns;
};

struct hotspot {
    const struct code_function *function;
    const struct code_line *line;   /* NULL in a list of functions */
    const struct code_line *caller; /* see BY_LINE_AND_CALLER */
    struct hot_figures figures;
    struct hot_call main_call;  /* the largest */
    struct spread time;         /* of self time; a sampled rank that never ran it counts as 0 */
    struct hot_thread *threads; /* those that ran it, by rank and thread */
    size_t thread_count;
    const struct sample *last_counted;
};

/* Most self time first. */
struct hotspots {
    struct hotspot **items;
    size_t count;
    size_t count_sampled; /* those that follow only called others */
};

/* What the lists are made from. */
struct hot_input {
    const struct profile *profile;
    struct samples samples;
    bool whole_stacks;
    const int64_t *ranks; /* the listed ones that have samples, in order */
    size_t rank_count;
    bool has_folded_ranks; /* with samples */
};

enum hot_detail {
    BY_FUNCTION,
    BY_LINE,
    /* Self time only. A library's line is listed once for each line of the program that called it.
     */
    BY_LINE_AND_CALLER,
    /* Self time only. All the time in a library counts for its entry, and that in inlined library
     * code for the user's function. A line is the user's. */
    BY_OWN_FUNCTION,
    BY_OWN_LINE,
};

struct hotspots hotspots_list(enum hot_detail detail, const struct hot_input *input,
                              struct arena *arena);

/* The order of the lists, for two hotspots. */
int hotspot_order(const void *left, const void *right);

/* Sums the threads of one rank, from *next on, and moves *next past them. */
struct hot_thread hotspot_next_rank(const struct hotspot *hotspot, size_t *next);

/* An OpenMP parallel region. A sample counts in its innermost region only. */
struct hot_region {
    struct source_place place;
    struct sample_figures useful;
    struct hotspots lines; /* by caller */
    struct samples samples;
};

/* Most useful time first. */
struct hot_regions {
    struct hot_region **items;
    size_t count;
};

struct hot_regions hot_regions_analyse(const struct hot_input *input, struct arena *arena);

#endif
