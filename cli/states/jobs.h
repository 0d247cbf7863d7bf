/* Finds the jobs on this host, from the headers of their state files. */
#ifndef MPIPROF_CLI_STATES_JOBS_H
#define MPIPROF_CLI_STATES_JOBS_H

#include "common/profile/state/state_image.h"

#include <limits.h>

struct found_state {
    char *path;
    enum process_status status;
    bool is_ours; /* the file is this user's */
    bool has_report;
    bool is_run_command; /* it gets a report only as the command of an `mpiprof run` */
    bool has_finished;   /* it reached MPI_Finalize or its exit */
    bool is_stopped;     /* profiling is stopped in it */
    bool is_before_mpi;  /* it is yet to start MPI, and its rank is the launcher's word */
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

struct state_scan {
    bool is_quiet;         /* no message for a file or folder that cannot be used */
    bool counts_launchers; /* as jobs of their own */
    struct found_state *states;
    size_t state_count;
    struct found_job *jobs; /* from jobs_group(); the newest first */
    size_t job_count;
    size_t refused; /* files and folders */
    /* If set, says which states to keep. */
    bool (*is_wanted)(const struct found_state *state);
    /* If set, is given each state file that is refused. */
    void (*on_refusal)(const char *path);
    /* If set, is given each marker of an `mpiprof run` in the folders. */
    void (*on_marker)(const char *path);
};

/* Adds a state file, or those in a folder; "" is the folder that the settings name. */
void scan_add(struct state_scan *scan, const char *path);

void scan_release(struct state_scan *scan);

/* Reads at most `limit` bytes of a state file. Returns NULL, or the problem. */
const char *state_load(const char *path, size_t limit, struct state_image *image);

/* Where the marker would be if the process were the command of an `mpiprof run`. */
bool state_marker_path(const struct found_state *state, char path[PATH_MAX]);

#define JOB_OPTION_HELP "Take only the job that `mpiprof status` gives this number."

/* A process that gets no report of its own, such as a launcher or a job script, is no job. */
void jobs_group(struct state_scan *scan);

/* Scans the folders and files in `paths`, which ends in NULL, and groups them. If there are none,
 * it scans the folder that the settings name. */
void jobs_find(struct state_scan *scan, char **paths);

/* Keeps only the job that the user named, if `typed` is not NULL. Complains if there is none. */
bool jobs_choose(struct state_scan *scan, const char *typed);

/* Removes the files of the processes that are no job, if they have ended. */
void jobs_remove_launcher_files(const struct state_scan *scan);

#endif
