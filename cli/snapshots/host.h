/* A job's processes on the writer's own host. Their state files are kept open, and so can be read
 * after the state folder has been cleared. */
#ifndef MPIPROF_CLI_SNAPSHOTS_HOST_H
#define MPIPROF_CLI_SNAPSHOTS_HOST_H

#include "cli/snapshots/file.h"
#include "cli/states/requests.h"

struct member {
    struct found_state state;
    int file;
    int exit_watch;       /* becomes readable as it ends; -1 after that, or before Linux 5.3 */
    bool has_signalled;   /* the watch was seen to be readable */
    uint64_t alive_ticks; /* when it was last known to be */
};

struct host {
    struct member *members; /* the first has started the writer */
    size_t count;
};

/* False if the state file cannot be used. */
bool host_open(struct host *host, const char *state_path);

/* Adds the processes of the first one's job that have come since. */
void host_find_members(struct host *host);

struct census {
    size_t running;
    size_t died;     /* before the end of their runs */
    size_t reported; /* have ended, and removed their state files as after a report */
};

/* Cheap unless `is_thorough`, when it also sees through zombies and ids that were used again. */
struct census host_take_census(struct host *host, bool is_thorough);

const struct member *host_lowest_rank(const struct host *host);

struct replies host_send_request(const struct host *host, enum control_request request);

/* Writes the header, with its count of states set, and then those. */
bool host_write(const struct host *host, struct snapshot_header *header, FILE *stream);

#endif
