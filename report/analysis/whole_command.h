/* The time that the user waited: the run, and all that came before and after it. */
#ifndef MPIPROF_REPORT_ANALYSIS_WHOLE_COMMAND_H
#define MPIPROF_REPORT_ANALYSIS_WHOLE_COMMAND_H

#include "report/analysis/job.h"
#include "report/analysis/own_code.h"

enum stage {
    STAGE_LAUNCH,
    STAGE_BEFORE_INIT,
    STAGE_INIT,
    STAGE_RUN,
    STAGE_FINALIZE,
    STAGE_REPORT,
    STAGE_AFTER_FINALIZE,
    STAGE_LAUNCHER_END,
    STAGE_COUNT
};

struct stage_time {
    const char *name;  /* for scripts */
    const char *label; /* for people */
    wide_int time_ns;  /* may be unknown */
    int64_t rank;      /* whose it is */
};

/* These two are of STAGE_BEFORE_INIT or STAGE_INIT. */
struct startup_activity {
    const struct stage_time *stage;
    const char *name;
    const char *label; /* follows a time in a sentence */
    wide_int time_ns;  /* summed over ranks */
    wide_int own_ns;   /* on the stage's rank */
};

struct startup_function {
    const struct stage_time *stage;
    const struct code_function *function;
    wide_int samples, time_ns, own_ns;
    /* Of `own_functions`: on that rank, its hottest line or the user's that calls it most. */
    const struct code_line *line;
    wide_int line_ns;
};

/* Ranks wait for each other as MPI starts and ends. So the start-up is that of the rank which came
 * last to MPI's init, the run is the longest, and the end is that of the rank which took longest
 * over it. */
struct whole_command {
    struct stage_time *stages; /* by enum stage */
    wide_int total_ns;         /* of the known stages; unknown unless every rank began its run */
    bool has_end;              /* otherwise it stops where the report was written */
    struct catalogue activities, functions; /* by stage, the longest first */
    /* Only of each stage's rank. All the time in a library counts for its entry. */
    struct catalogue own_functions;
};

struct whole_command whole_command_analyse(const struct job_summary *job, const struct code *code,
                                           struct arena *arena);

/* Of the stages from `first` to `last` that are known. */
wide_int whole_command_ns(const struct whole_command *command, enum stage first, enum stage last);

static inline bool whole_command_is_mostly_outside_run(const struct whole_command *command)
{
    return command->total_ns > 0 && command->stages[STAGE_RUN].time_ns < command->total_ns / 2;
}

/* The longest on the stage's rank, or NULL. */
const struct startup_activity *whole_command_main_activity(const struct whole_command *command,
                                                           enum stage stage);
const struct startup_function *whole_command_hottest(const struct whole_command *command,
                                                     enum stage stage);

static inline const struct code_function *startup_entry(const struct startup_function *hot)
{
    return hot->function == hot->line->function ? NULL : hot->function;
}

/* "read_mesh (mesh.c:40)", or "log, called from read_mesh (mesh.c:40)". */
struct phrase phrase_startup_function(const struct startup_function *hot);

#endif
