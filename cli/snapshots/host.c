#include "cli/snapshots/host.h"

#include "common/base/text.h"

#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIDFD_OPEN = 434 }; /* which older headers lack */

static bool is_member(const struct host *host, const struct found_state *state)
{
    for (size_t index = 0; index < host->count; index++)
        if (host->members[index].state.identity == state->identity)
            return true;
    return false;
}

static bool belongs(const struct found_state *first, const struct found_state *state)
{
    return state->is_ours && first->ranks > 1 && state->ranks == first->ranks &&
           strcmp(state->job, first->job) == 0 && strcmp(state->host, first->host) == 0 &&
           /* Some launchers give all the steps of a batch job one name. */
           (state->status != PROCESS_STATUS_ENDED ||
            state->started_unix_s >= first->started_unix_s);
}

static void add_members(struct host *host, const char *path)
{
    struct state_scan scan = {.is_quiet = true};
    scan_add(&scan, path);
    for (struct found_state *state = scan.states; state && state < scan.states + scan.state_count;
         state++) {
        if (host->count && (!belongs(&host->members->state, state) || is_member(host, state)))
            continue;
        struct member *members = reallocarray(host->members, host->count + 1, sizeof *members);
        host->members = members ? members : host->members;
        int file = members ? open(state->path, O_RDONLY | O_NOFOLLOW) : -1;
        if (file < 0)
            continue;
        int watch =
            state->status == PROCESS_STATUS_RUNNING ? (int)syscall(PIDFD_OPEN, state->pid, 0) : -1;
        members[host->count++] = (struct member){*state, file, watch, false, 0};
        state->path = NULL;
    }
    scan_release(&scan);
}

bool host_open(struct host *host, const char *state_path)
{
    *host = (struct host){0};
    add_members(host, state_path);
    return host->count > 0;
}

void host_find_members(struct host *host)
{
    char folder[PATH_MAX];
    text_copy(folder, sizeof folder, host->members->state.path);
    add_members(host, dirname(folder));
}

static bool has_ended(const struct member *member, bool is_thorough)
{
    if (member->exit_watch >= 0)
        return member->has_signalled ||
               (is_thorough && poll(&(struct pollfd){member->exit_watch, POLLIN, 0}, 1, 0) > 0);
    struct state_image image;
    if (kill((pid_t)member->state.pid, 0) != 0)
        return true;
    if (!is_thorough || state_load_open_file(member->file, STATE_HEADER_BYTES, &image))
        return false;
    enum process_status status = state_status(&image);
    state_image_release(&image);
    return status == PROCESS_STATUS_ENDED;
}

static void note_end(struct member *member)
{
    struct state_image image;
    member->state.status = PROCESS_STATUS_ENDED;
    if (member->exit_watch >= 0)
        close(member->exit_watch);
    member->exit_watch = -1;
    if (state_load_open_file(member->file, STATE_HEADER_BYTES, &image))
        return;
    member->state.has_finished = image.process->end[0];
    state_image_release(&image);
}

struct census host_take_census(struct host *host, bool is_thorough)
{
    struct census census = {0};
    uint64_t now_ticks = clock_real_ticks();
    for (struct member *member = host->members; member < host->members + host->count; member++) {
        if (member->state.status == PROCESS_STATUS_RUNNING && has_ended(member, is_thorough))
            note_end(member);
        struct stat status;
        if (member->state.status == PROCESS_STATUS_RUNNING) {
            census.running++;
            member->alive_ticks = now_ticks;
        } else if (member->state.status == PROCESS_STATUS_ENDED && !member->state.has_finished) {
            census.died++;
        } else if (fstat(member->file, &status) == 0 && status.st_nlink == 0) {
            census.reported++;
        }
    }
    return census;
}

const struct member *host_lowest_rank(const struct host *host)
{
    const struct member *lowest = host->members;
    for (size_t index = 1; index < host->count; index++)
        if (host->members[index].state.rank < lowest->state.rank)
            lowest = &host->members[index];
    return lowest;
}

struct replies host_send_request(const struct host *host, enum control_request request)
{
    struct found_job job = {.states = calloc(host->count, sizeof *job.states)};
    for (; job.states && job.count < host->count; job.count++)
        job.states[job.count] = host->members[job.count].state;
    struct replies replies = job.states ? job_send_request(&job, request) : (struct replies){0};
    free(job.states);
    return replies;
}

/* The copy says until when the process ran, as a sleeping one does not note that itself. */
static bool write_member(const struct member *member, FILE *stream)
{
    size_t size;
    struct block *blocks = state_read_bytes(member->file, MOST_STATE_BYTES, &size);
    bool written = blocks && size >= sizeof *blocks;
    if (written) {
        struct process_record *process = (void *)((char *)blocks + offsetof(struct block, records));
        process->seen_ticks = max_u64(process->seen_ticks, member->alive_ticks);
        if (member->state.status == PROCESS_STATUS_RUNNING)
            process->seen_ticks = clock_real_ticks();
        written = snapshot_write_state(stream, blocks, size / sizeof *blocks * sizeof *blocks,
                                       member->state.status != PROCESS_STATUS_ENDED);
    }
    free(blocks);
    return written;
}

bool host_write(const struct host *host, struct snapshot_header *header, FILE *stream)
{
    header->state_count = (uint32_t)host->count;
    bool written = fwrite(header, sizeof *header, 1, stream) == 1;
    for (size_t index = 0; written && index < host->count; index++)
        written = write_member(&host->members[index], stream);
    return written;
}
