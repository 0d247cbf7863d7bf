/* Finds state files, and sorts them into jobs. */
#ifndef MPIPROF_CLI_STATES_SURVEY_H
#define MPIPROF_CLI_STATES_SURVEY_H

#include "common/profile/state/state_image.h"

#include <limits.h>

struct found_state {
    char *path;
    enum process_status status;
    bool is_ours; /* the file is this user's */
    bool has_report;
    bool is_provisional; /* it has one only as the command of an `mpiprof run` */
    bool has_finished;   /* it got as far as its part in the report */
    bool is_stopped;     /* its profile is */
    int64_t pid;
    int64_t rank;
    int64_t ranks;
    int64_t started_unix_s;
    int64_t supervisor;
    uint64_t run_started_unix_ns;
    char job[sizeof((struct launch_record *)0)->job];
};

struct found_job {
    struct found_state *states; /* by rank; the first one's pid names the job */
    size_t count;
    size_t running;
    size_t unknown; /* whose processes cannot be seen from here */
};

struct survey {
    bool is_quiet;         /* no message for a file or folder that cannot be used */
    bool counts_launchers; /* as jobs of their own */
    struct found_state *states;
    size_t state_count;
    struct found_job *jobs; /* the newest first */
    size_t job_count;
    size_t refused; /* files and folders */
    /* If set, is given each state file that is refused. */
    void (*on_refusal)(const char *path);
    /* If set, is given each marker of an `mpiprof run` in the folders. */
    void (*on_marker)(const char *path);
};

/* Adds a state file, or those in a folder; "" is the folder that the settings name. */
void survey_add(struct survey *survey, const char *path);

/* Keeps only the states for which `wanted` is true. Call before survey_find_jobs(). */
void survey_keep(struct survey *survey, bool (*wanted)(const struct found_state *state));

/* A process with no report of its own, such as a job script, is no job. */
void survey_find_jobs(struct survey *survey);

/* Removes the files of such processes, if they have ended. */
void survey_remove_launchers(const struct survey *survey);

void survey_release(struct survey *survey);

/* Reads at most `limit` bytes of a state file. Returns NULL, or the problem. */
const char *state_load(const char *path, size_t limit, struct state_image *image);

/* Where the marker would be if the process were the command of an `mpiprof run`. */
bool state_marker_path(const struct found_state *state, char path[PATH_MAX]);

#endif
