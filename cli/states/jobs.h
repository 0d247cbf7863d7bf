/* Sorts processes into jobs, by the headers of their states. */
#ifndef MPIPROF_CLI_STATES_JOBS_H
#define MPIPROF_CLI_STATES_JOBS_H

#include "cli/snapshots/file.h"
#include "common/base/table.h"

#include <limits.h>

struct found_state {
    char *path; /* of its state file if it has one here, and else of its snapshot */
    bool has_file;
    uint64_t identity;                 /* the same for every copy of the state */
    const struct packed_state *packed; /* the copy to read in place of the file, or NULL */
    const char *snapshot_folder;       /* or NULL */
    int64_t snapshot_gap_s;            /* as in its rank's row; 0 if none */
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
    char batch_job[sizeof((struct launch_record *)0)->batch_job];
    char host[HOST_NAME_MAX + 1];
};

/* It ran at its last snapshot, and its host does not answer: it was killed, or is suspended. */
static inline bool state_is_silent(const struct found_state *state)
{
    return state->snapshot_gap_s && state->status != PROCESS_STATUS_RUNNING;
}

struct found_job {
    struct found_state *states; /* by rank; the first one's pid names the job */
    size_t count;
    size_t running;
    size_t unknown;              /* whose processes cannot be seen from here */
    const char *snapshot_folder; /* if any state was found there */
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
    /* If set, is given each other file in the folders. */
    void (*on_other_file)(const char *path);

    char **snapshot_folders; /* that have been read */
    size_t folder_count;
    struct table places; /* by identity: a state's index plus one */
    void **kept;
    size_t kept_count;
};

/* Adds a state file, or those in a folder; "" is the folder that the settings name. */
void scan_add(struct state_scan *scan, const char *path);

/* Of two copies of a state, it keeps the better. The jobs then need grouping anew. */
void scan_add_state(struct state_scan *scan, const struct found_state *state);

/* Counts a file or folder that cannot be used, and says why. */
void scan_refuse(struct state_scan *scan, const char *path, const char *problem);

/* Frees the memory with the scan; or at once, and returns false. */
bool scan_keep(struct state_scan *scan, void *memory);

void scan_release(struct state_scan *scan);

/* As far as the image tells: with no file, and no status. */
struct found_state state_describe(const char *path, const struct state_image *image);

enum process_status state_status(const struct state_image *image);

/* At most `limit` bytes of a state file, to be freed. NULL with errno set. */
void *state_read_bytes(int file, size_t limit, size_t *size);

/* These read at most `limit` bytes of a state. They return NULL, or the problem. */
const char *state_load(const struct found_state *state, size_t limit, struct state_image *image);
const char *state_load_open_file(int file, size_t limit, struct state_image *image);

/* Where the marker would be if the process were the command of an `mpiprof run`. */
bool state_marker_path(const struct found_state *state, char path[PATH_MAX]);

/* A process that gets no report of its own, such as a launcher or a job script, is no job. */
void jobs_group(struct state_scan *scan);

/* Removes the files of the processes that are no job, if they have ended. */
void jobs_remove_launcher_files(const struct state_scan *scan);

#endif
