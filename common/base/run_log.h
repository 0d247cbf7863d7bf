/* What the processes under an `mpiprof run` tell it, so that it can say why there is no report. The
 * log is a file in the supervisor's memory, and so does not depend on the state folder. Processes
 * on other hosts, and in some containers, cannot reach it. */
#ifndef MPIPROF_BASE_RUN_LOG_H
#define MPIPROF_BASE_RUN_LOG_H

#include "common/base/compiler.h"

#include <limits.h>
#include <stdbool.h>

enum run_event {
    RUN_LOADED,         /* a program loaded the profiler */
    RUN_LAUNCHED,       /* a launcher ran */
    RUN_RANK_LOADED,    /* a program that a launcher started loaded the profiler */
    RUN_SAMPLING,       /* the command is being sampled, in case it uses neither MPI nor OpenMP */
    RUN_STARTED,        /* a process used MPI or OpenMP */
    RUN_ANSWERED,       /* a report was written, or the user was told why there is none */
    RUN_IS_OF_LAUNCHER, /* the command itself is a launcher, so it ends when its job does */
    RUN_EVENT_COUNT
};

/* The times here are of CLOCK_BOOTTIME, which a process's start is known by. 0 is not yet. */

struct written_report {
    uint64_t written_boot_ns;
    uint64_t stamp;      /* changes with either file */
    char stem[PATH_MAX]; /* "" if there is none */
};

struct rank_end {
    int64_t pid;
    uint64_t merged_boot_ns, reported_boot_ns; /* the profiler's own work lies between these */
    uint64_t finalized_boot_ns, exited_boot_ns;
};

/* A struct rank_end for each rank follows it. */
struct run_log {
    uint8_t events[RUN_EVENT_COUNT];
    /* Of the last process that was sampled or started. */
    struct run_log_state {
        uint64_t mount_namespace;
        char path[PATH_MAX]; /* "" if it has no state file */
    } state;
    char notice[PATH_MAX];     /* the last one that was posted */
    uint64_t launched_boot_ns; /* when the latest launcher started */
    struct written_report report;
};

/* Makes the log, and puts it in the environment. Call in the supervisor, before it forks. */
void run_log_create(void) CORE_SYMBOL(run_log_create);

/* In the supervisor. False if there is no log. */
bool run_log_read(struct run_log *log) CORE_SYMBOL(run_log_read);

/* These do nothing where there is no log in reach. They keep errno. */
void run_log_note(enum run_event event) CORE_SYMBOL(run_log_note);
void run_log_retract(enum run_event event) CORE_SYMBOL(run_log_retract);
void run_log_note_state(enum run_event event, const char *state_path);
void run_log_note_notice(const char *path);
void run_log_note_launch(void) CORE_SYMBOL(run_log_note_launch);
void run_log_note_report(const struct written_report *report);
void run_log_note_end(int64_t rank, const struct rank_end *end);

/* These give zeros there. */
bool run_log_has(enum run_event event);
uint64_t run_log_launched_boot_ns(void);
bool run_log_read_end(int64_t rank, struct rank_end *end) CORE_SYMBOL(run_log_read_end);

/* Whether the state's path means the same to this process as to the one that noted it. */
bool run_log_state_is_visible(const struct run_log *log) CORE_SYMBOL(run_log_state_is_visible);

#endif
