/* A snapshot: one file with the states of a job's processes on one host. It is a header, and then
 * each state with its runs of zeros left out. Those are most of it, and a compressor would take ten
 * times as long, on a core that a rank needs. */
#ifndef MPIPROF_CLI_SNAPSHOTS_FILE_H
#define MPIPROF_CLI_SNAPSHOTS_FILE_H

#include "common/base/process_identity.h"
#include "common/profile/state/state_image.h"

#include <limits.h>
#include <stdio.h>

#define SNAPSHOT_ENDING ".snapshot"
#define SNAPSHOT_MAGIC "mpiprof host 1"

struct snapshot_header {
    char magic[16];
    int64_t ranks; /* of the job */
    uint32_t state_count;
    uint8_t is_last;       /* the processes have all ended */
    uint8_t prefix_varies; /* from host to host */
    int64_t written_unix_s;
    uint64_t gap_s; /* until the next is due, rounded up */
    uint64_t run_started_unix_ns;
    int64_t supervisor;

    uint64_t requests_read;
    uint32_t replies, dumps; /* to the last of them that was for the ranks; see states/requests.h */

    char batch_job[64];
    char batch_task[64]; /* of an array, as "1234_5" */
    char prefix[PATH_MAX];
};

struct packed_state {
    uint64_t state_bytes, packed_bytes;
    uint64_t was_running;
    uint64_t words[];
};

struct host_snapshot {
    struct snapshot_header header;
    uint64_t words[]; /* the packed states */
};

/* Adds a state of whole blocks, which follows the header or another state. */
bool snapshot_write_state(FILE *stream, const void *state, size_t bytes, bool is_running);

/* These return NULL, or why the file cannot be used. */

const char *snapshot_read_header(const char *path, struct snapshot_header *header);

/* The snapshot is to be freed. Its states are known to lie within it. */
const char *snapshot_read(const char *path, struct host_snapshot **snapshot);

/* Unpacks at most `limit` bytes. */
const char *packed_state_open(const struct packed_state *packed, size_t limit,
                              struct state_image *image);

static inline const struct packed_state *packed_state_after(const struct packed_state *packed)
{
    return (const void *)(packed->words + packed->packed_bytes / sizeof(uint64_t));
}

#endif
