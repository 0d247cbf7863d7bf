/* A checked, private copy of a process's state, and the profile that it gives. The process may be
 * dead or still running, and the bytes may be anything. */
#ifndef MPIPROF_PROFILE_STATE_IMAGE_H
#define MPIPROF_PROFILE_STATE_IMAGE_H

#include "common/profile/profile.h"
#include "common/profile/records.h"

enum {
    MOST_STATE_BYTES = 1 << 30,
    STATE_HEADER_BYTES = 2 * STATE_BLOCK_BYTES, /* which hold the process and its launch */
};

struct state_image {
    struct process_record *process; /* the texts of these two are terminated */
    struct launch_record *launch;   /* all zeros if the state has none */
    struct block **blocks;          /* those whose size and count fit their kind */
    size_t block_count;
    bool lost_blocks;
    void *memory;
};

/* Takes the first `size` bytes of a file. Returns NULL, or why it is no usable state, as a phrase
 * that starts with "it"; there is then nothing to release. */
const char *state_image_open(struct state_image *image, const void *bytes, size_t size,
                             size_t file_bytes) CORE_SYMBOL(state_image_open);

void state_image_release(struct state_image *image) CORE_SYMBOL(state_image_release);

/* The latest real time at which the process is known to have been alive. */
uint64_t state_image_seen_ticks(const struct state_image *image)
    CORE_SYMBOL(state_image_seen_ticks);

/* Ends the measured time at a real time, with the calls then in progress, and adds the process's
 * rows, not normalized. Rows that make no sense are left out, and a source row says so. `end`
 * becomes the job's. Once for each image. */
void state_image_add_to(struct state_image *image, uint64_t end_ticks, const char *end,
                        struct profile *profile) CORE_SYMBOL(state_image_add_to);

#endif
