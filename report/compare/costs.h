/* The figures of one profile that can be set beside another's, taken from the report's tables.
 * Those of a merged profile are the mean of its runs. */
#ifndef MPIPROF_REPORT_COMPARE_COSTS_H
#define MPIPROF_REPORT_COMPARE_COSTS_H

#include "report/analysis/analysis.h"
#include "report/tables/table.h"

/* A row's cost or, in a table that has none, one of the row's figures. */
struct cost {
    const struct cost_set *set;
    const char *name;          /* the row's keys, but for its place; NULL if there are none */
    struct source_place place; /* its first. A sampled function has a file and no line. */
    const char *label;         /* all its keys, for people */
    const char *figure;        /* the field of the cell */
    enum cell_type type;
    wide_int amount;
    bool estimated;
    const char *bound;
    /* These help to tell apart the sites of one function. */
    wide_int calls, volume;
    wide_int samples; /* in all runs; 0 unless it is sampled */
};

/* `cost` may be NULL. */
static inline bool cost_is_inexact(const struct cost *cost)
{
    return cost && (cost->estimated || cost->bound);
}

/* The costs of one table. */
struct cost_set {
    const char *kind; /* as JSON spells it */
    const char *title;
    const char *noun; /* for a note that it is left out: "MPI sites" */
    /* The main sets are times that exclude each other, so their sum is at most the thread time. */
    bool is_main;
    bool restates_main; /* it is another view of time that those have */
    bool is_sampled;
    bool is_partial;    /* a cost that it lacks is unknown, and not 0 */
    struct cost *costs; /* by site, then line */
    size_t count;
};

/* The wall time of a thread is its time in each state, and that after its end or before its start.
 */
enum { NOT_RUNNING = TIME_STATE_COUNT, MEAN_THREAD_PARTS };

/* Runs of one program commonly differ by this much of their wall time. */
enum { NOISE_PERCENT = 3 };

struct run {
    const char *name; /* the profile's path */
    const struct analysis *analysis;
    wide_int wall_ns;
    wide_int threads; /* of all ranks, without helpers that did little */
    struct time_split time;
    wide_int command_ns;   /* may be unknown */
    struct cost_set *sets; /* those that it measured, the main ones first */
    size_t set_count;
    wide_int mean_thread_ns[MEAN_THREAD_PARTS]; /* over those that enter the efficiency */
    struct efficiency efficiency;               /* unknown unless it has every rank */
};

struct run run_of(const struct analysis *analysis, const char *name, struct arena *arena);

/* Whether the job reached its end on every rank, so that its wall time is that of the whole. */
bool run_is_whole(const struct run *run);

/* The same, and it is no dump either. */
bool run_has_ended(const struct run *run);

/* Whether so much of one thread's time is within the noise of the two. */
bool runs_are_alike_in(const struct run *a, const struct run *b, double change_ns);

/* The mean of a merged profile's runs. */
wide_int per_run(const struct analysis *analysis, wide_int sum);

/* NULL if the run did not measure that kind. */
const struct cost_set *run_find_set(const struct run *run, const char *kind);

/* Equal for costs that differ only in their line, their offset or their file's folder. */
int cost_site_order(const struct cost *a, const struct cost *b);

#endif
