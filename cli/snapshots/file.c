#include "cli/snapshots/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A packed state is a series of runs. Each is one word that counts zero words, in its upper half,
 * and other words; and then those others. */
enum { WORD_BYTES = sizeof(uint64_t), HALF_BITS = 32 };

enum { READ_BYTES = 1 << 20 };

#define DAMAGED "it is truncated or damaged"

static size_t pack(const uint64_t *words, size_t count, uint64_t *packed)
{
    size_t used = 0;
    for (size_t next = 0; next < count;) {
        size_t start = next, head = used++;
        while (next < count && !words[next])
            next++;
        packed[head] = (uint64_t)(next - start) << HALF_BITS;
        for (; next < count && words[next]; packed[head]++)
            packed[used++] = words[next++];
    }
    return used;
}

bool snapshot_write_state(FILE *stream, const void *state, size_t bytes, bool is_running)
{
    /* Every run but the first stands for at least one zero. */
    struct packed_state *packed = malloc(sizeof *packed + bytes + WORD_BYTES);
    if (!packed)
        return false;
    packed->state_bytes = bytes;
    packed->was_running = is_running;
    packed->packed_bytes = pack(state, bytes / WORD_BYTES, packed->words) * WORD_BYTES;
    bool written = fwrite(packed, sizeof *packed + packed->packed_bytes, 1, stream) == 1;
    free(packed);
    return written;
}

const char *packed_state_open(const struct packed_state *packed, size_t limit,
                              struct state_image *image)
{
    size_t count = min_u64(packed->state_bytes, limit) / WORD_BYTES, next = 0;
    uint64_t *words = calloc(count + 1, WORD_BYTES);
    if (!words)
        return strerror(ENOMEM);
    const uint64_t *run = packed->words, *end = run + packed->packed_bytes / WORD_BYTES;
    while (run < end && next < count) {
        size_t others = (uint32_t)*run;
        next = min_u64(next + (*run++ >> HALF_BITS), count);
        others = min_u64(min_u64(others, count - next), (size_t)(end - run));
        memcpy(words + next, run, others * WORD_BYTES);
        next += others;
        run += others;
    }
    const char *problem =
        next < count ? DAMAGED
                     : state_image_open(image, words, count * WORD_BYTES, packed->state_bytes);
    free(words);
    return problem;
}

static const char *check_header(struct snapshot_header *header)
{
    header->batch_job[sizeof header->batch_job - 1] = '\0';
    header->batch_task[sizeof header->batch_task - 1] = '\0';
    header->prefix[sizeof header->prefix - 1] = '\0';
    if (memcmp(header->magic, SNAPSHOT_MAGIC, sizeof SNAPSHOT_MAGIC) != 0)
        return "it is not a snapshot that this mpiprof can read";
    return header->ranks > 0 && header->gap_s <= INT32_MAX && header->written_unix_s >= 0 ? NULL
                                                                                          : DAMAGED;
}

/* Packed states have no long run of zeros, so a sparse file is known before it fills the memory. */
static bool has_hole(const char *bytes, size_t from, size_t to)
{
    static const char zeros[256];
    from = max_u64(from, sizeof(struct snapshot_header));
    return from < to && memmem(bytes + from, to - from, zeros, sizeof zeros);
}

static const char *read_open_file(int file, size_t limit, struct host_snapshot **snapshot,
                                  size_t *size)
{
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return strerror(errno);
    *size = min_u64((size_t)status.st_size, limit);
    if (*size < sizeof **snapshot)
        return DAMAGED;
    if (!(*snapshot = malloc(*size)))
        return strerror(ENOMEM);
    for (size_t done = 0; done < *size;) {
        ssize_t bytes = read(file, (char *)*snapshot + done, min_u64(*size - done, READ_BYTES));
        if (bytes <= 0 || has_hole((char *)*snapshot, done, done + (size_t)bytes))
            return bytes < 0 ? strerror(errno) : DAMAGED;
        done += (size_t)bytes;
    }
    return check_header(&(*snapshot)->header);
}

/* NFS fails the reading of a file that another host has just replaced. */
static const char *read_file(const char *path, size_t limit, struct host_snapshot **snapshot,
                             size_t *size)
{
    enum { TRIES = 3 };
    for (int tries = 1;; tries++) {
        *snapshot = NULL;
        errno = 0;
        int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        const char *problem = read_open_file(file, limit, snapshot, size);
        bool was_replaced = errno == ESTALE;
        if (file >= 0)
            close(file);
        if (!problem && *snapshot)
            return NULL;
        free(*snapshot);
        *snapshot = NULL;
        if (!was_replaced || tries == TRIES)
            return problem;
    }
}

const char *snapshot_read_header(const char *path, struct snapshot_header *header)
{
    struct host_snapshot *start;
    const char *problem = read_file(path, sizeof *start, &start, &(size_t){0});
    if (start)
        *header = start->header;
    free(start);
    return problem;
}

static bool holds_its_states(const struct host_snapshot *snapshot, size_t size)
{
    const struct packed_state *packed = (const void *)snapshot->words;
    size_t left = size - sizeof *snapshot;
    for (size_t index = 0; index < snapshot->header.state_count; index++) {
        if (left < sizeof *packed || packed->packed_bytes > left - sizeof *packed ||
            packed->packed_bytes % WORD_BYTES != 0)
            return false;
        left -= sizeof *packed + packed->packed_bytes;
        packed = packed_state_after(packed);
    }
    return true;
}

const char *snapshot_read(const char *path, struct host_snapshot **snapshot)
{
    size_t size = 0;
    const char *problem = read_file(path, SIZE_MAX, snapshot, &size);
    if (!*snapshot || holds_its_states(*snapshot, size))
        return problem;
    free(*snapshot);
    *snapshot = NULL;
    return DAMAGED;
}
