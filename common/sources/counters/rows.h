/* The rows of hardware and software counters. */
#ifndef MPIPROF_SOURCES_COUNTERS_ROWS_H
#define MPIPROF_SOURCES_COUNTERS_ROWS_H

#include "common/profile/schema.h"

enum { MOST_COUNTERS = 16 };

/* A counter's source row has this before its name. */
#define COUNTER_SOURCE "counter "

enum counter_scope {
    SCOPE_THREAD,   /* its whole measured time */
    SCOPE_REGION,   /* a named region, without those within it */
    SCOPE_PARALLEL, /* an OpenMP region, with those within it, without its closing wait */
    SCOPE_COUNT
};

/* As a row spells it. */
static inline const char *counter_scope_name(enum counter_scope scope)
{
    return scope == SCOPE_THREAD ? "thread" : scope == SCOPE_REGION ? "region" : "parallel";
}

struct counter_row {
    const char *scope;
    int64_t region;     /* of a named region */
    const char *module; /* of an OpenMP region, placed as its construct row is */
    int64_t offset;
    int64_t rank;
    int64_t thread; /* unknown for the sum of those that have no thread row */
    const char *counter;
    wide_int count; /* if unknown, the source "counter NAME" says why */
    int64_t scaled; /* 1 if it shared the hardware with others, and is an estimate */
};

#endif
