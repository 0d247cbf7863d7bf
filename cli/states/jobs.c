#include "cli/states/jobs.h"

#include "common/base/hash.h"
#include "common/base/message.h"
#include "common/base/run_marker.h"
#include "common/base/settings.h"
#include "common/base/state_folder.h"
#include "common/base/text.h"
#include "common/sources/trace/saving.h"
#include "report/base/figures.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not mapped, as a file that shrank would raise SIGBUS. A running process may be adding to it. */
void *state_read_bytes(int file, size_t limit, size_t *size)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return NULL;
    size_t wanted = min_u64(limit, (size_t)status.st_size + STATE_GROWTH_BYTES);
    char *bytes = malloc(wanted);
    ssize_t count = bytes ? pread(file, bytes, wanted, 0) : -1;
    *size = count < 0 ? 0 : (size_t)count;
    if (count >= 0)
        return bytes;
    free(bytes);
    return NULL;
}

const char *state_load_open_file(int file, size_t limit, struct state_image *image)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return "it is not a regular file";
    size_t size;
    void *bytes = state_read_bytes(file, limit, &size);
    /* The length is taken after the header, which says what it must be at least. */
    const char *problem = !bytes || fstat(file, &status) != 0
                              ? strerror(errno)
                              : state_image_open(image, bytes, size, (size_t)status.st_size);
    free(bytes);
    return problem;
}

static const char *load_file(const char *path, size_t limit, struct state_image *image)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return strerror(errno);
    const char *problem = state_load_open_file(file, limit, image);
    close(file);
    return problem;
}

const char *state_load(const struct found_state *state, size_t limit, struct state_image *image)
{
    return state->packed ? packed_state_open(state->packed, limit, image)
                         : load_file(state->path, limit, image);
}

void scan_refuse(struct state_scan *scan, const char *path, const char *problem)
{
    scan->refused++;
    if (!scan->is_quiet)
        message_print("cannot use %s: %s.", path, problem);
}

enum process_status state_status(const struct state_image *image)
{
    static struct process_identity observer;
    if (!observer.pid)
        observer = process_identity_own();
    char host[sizeof image->process->host] = "";
    gethostname(host, sizeof host - 1);
    const struct process_identity *identity = &image->launch->identity;
    bool has_rebooted = identity->boot[0] && observer.boot[0] &&
                        strcmp(identity->boot, observer.boot) != 0 &&
                        strcmp(image->process->host, host) == 0;
    return has_rebooted ? PROCESS_STATUS_ENDED : process_status_of(identity, &observer);
}

bool state_marker_path(const struct found_state *state, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    text_copy(folder, sizeof folder, state->path);
    return run_marker_path(dirname(folder), state->pid, state->run_started_unix_ns, path);
}

struct found_state state_describe(const char *path, const struct state_image *image)
{
    struct stat status;
    struct found_state state = {
        .path = (char *)path,
        .is_ours = lstat(path, &status) == 0 && status.st_uid == geteuid(),
        .has_report = image->launch->has_report,
        .has_finished = image->process->end[0],
        .is_stopped = image->process->is_stopped,
        .pid = image->process->pid,
        .rank = image->process->rank,
        .ranks = image->process->ranks,
        .started_unix_s = image->process->started_unix_s,
        .supervisor = image->launch->supervisor,
        .run_started_unix_ns = image->launch->run_started_unix_ns,
    };
    text_copy(state.job, sizeof state.job, image->launch->job);
    text_copy(state.batch_job, sizeof state.batch_job, image->launch->batch_job);
    text_copy(state.host, sizeof state.host, image->process->host);
    state.identity = hash_add(hash_bytes(state.host, strlen(state.host)), (uint64_t)state.pid);
    state.identity = hash_add(state.identity, image->process->first_mark.ticks) | 1;
    char marker[PATH_MAX];
    state.is_run_command =
        !state.has_report && state_marker_path(&state, marker) && access(marker, F_OK) == 0;
    state.has_report |= state.is_run_command;
    const struct startup_record *startup = &image->process->startup;
    if (!state.has_finished && startup->expected_rank >= 0 &&
        startup->expected_rank < startup->expected_ranks && startup->expected_ranks < INT32_MAX) {
        state.is_before_mpi = state.has_report = true;
        state.rank = startup->expected_rank;
        state.ranks = startup->expected_ranks;
    }
    return state;
}

/* A running rank is best taken with all the others, from snapshots of one moment. */
static void merge_copies(struct found_state *kept, const struct found_state *copy)
{
    const struct found_state *file = kept->has_file ? kept : copy;
    const struct found_state *snapshot = kept->has_file ? copy : kept;
    if (!file->has_file || snapshot->has_file) {
        if (copy->packed && !kept->has_file && !copy->snapshot_gap_s) {
            kept->packed = copy->packed;
            kept->status = copy->status;
            kept->snapshot_gap_s = 0;
        }
        return;
    }
    struct found_state merged = *file;
    bool is_in_view = file->status != PROCESS_STATUS_UNKNOWN;
    merged.snapshot_folder = snapshot->snapshot_folder;
    merged.status = is_in_view ? file->status : snapshot->status;
    if (!state_is_silent(snapshot) && merged.status == snapshot->status) {
        merged.packed = snapshot->packed;
        merged.snapshot_gap_s = snapshot->snapshot_gap_s;
    }
    merged.path = kept->has_file ? kept->path : strdup(copy->path);
    if (merged.path && merged.path != kept->path)
        free(kept->path);
    if (merged.path)
        *kept = merged;
}

/* Grouping moves the states, and so empties the table. */
static struct table_entry *place_of(struct state_scan *scan, uint64_t identity)
{
    if (!scan->places.entries)
        table_init(&scan->places);
    for (size_t index = scan->places.count ? scan->state_count : 0; index < scan->state_count;
         index++) {
        struct table_entry *entry = table_claim(&scan->places, scan->states[index].identity);
        if (entry)
            entry->value = (void *)(index + 1); // NOLINT(performance-no-int-to-ptr)
    }
    return table_claim(&scan->places, identity);
}

void scan_add_state(struct state_scan *scan, const struct found_state *state)
{
    if (scan->is_wanted && !scan->is_wanted(state))
        return;
    scan->job_count = 0;
    struct table_entry *place = place_of(scan, state->identity);
    if (place && place->value) {
        merge_copies(&scan->states[(size_t)place->value - 1], state);
        return;
    }
    char *path = place ? strdup(state->path) : NULL;
    struct found_state *states =
        path ? reallocarray(scan->states, scan->state_count + 1, sizeof *state) : NULL;
    if (!states) {
        free(path);
        scan_refuse(scan, state->path, strerror(ENOMEM));
        return;
    }
    scan->states = states;
    states[scan->state_count] = *state;
    states[scan->state_count++].path = path;
    place->value = (void *)scan->state_count; // NOLINT(performance-no-int-to-ptr)
}

static void add_file(struct state_scan *scan, const char *path)
{
    struct state_image image = {0};
    const char *problem = load_file(path, STATE_HEADER_BYTES, &image);
    if (!image.process) {
        scan_refuse(scan, path, problem);
        if (scan->on_refusal)
            scan->on_refusal(path);
        return;
    }
    struct found_state state = state_describe(path, &image);
    state.has_file = true;
    state.status = state_status(&image);
    state_image_release(&image);
    scan_add_state(scan, &state);
}

static void add_folder(struct state_scan *scan, DIR *folder, const char *folder_path)
{
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        const char *ending = strrchr(entry->d_name, '.');
        char path[PATH_MAX] = "";
        if (!ending || !text_append(path, sizeof path, "%s/%s", folder_path, entry->d_name))
            continue;
        if (strcmp(ending, STATE_FILE_ENDING) == 0)
            add_file(scan, path);
        else if (scan->on_other_file)
            scan->on_other_file(path);
    }
}

void scan_add(struct state_scan *scan, const char *path)
{
    char usual[PATH_MAX];
    bool is_named = path[0];
    bool may_open = is_named || state_folder_find(setting_value(SETTING_STATE_DIR), usual);
    path = is_named ? path : usual;
    DIR *folder = may_open ? opendir(path) : NULL;
    if (folder) {
        add_folder(scan, folder, path);
        closedir(folder);
    } else if (is_named && errno == ENOTDIR) {
        add_file(scan, path);
    } else if (is_named || errno != ENOENT) {
        scan_refuse(scan, path, strerror(errno));
    }
}

bool scan_keep(struct state_scan *scan, void *memory)
{
    void **kept = memory ? reallocarray(scan->kept, scan->kept_count + 1, sizeof memory) : NULL;
    if (!kept) {
        free(memory);
        return false;
    }
    scan->kept = kept;
    kept[scan->kept_count++] = memory;
    return true;
}

static void forget_places(struct state_scan *scan)
{
    if (scan->places.entries)
        table_release(&scan->places);
}

void scan_release(struct state_scan *scan)
{
    forget_places(scan);
    for (size_t index = 0; index < scan->kept_count; index++)
        free(scan->kept[index]);
    free(scan->kept);
    free(scan->snapshot_folders);
    for (size_t index = 0; index < scan->state_count; index++)
        free(scan->states[index].path);
    free(scan->states);
    free(scan->jobs);
}

static int by_name(const struct found_state *a, const struct found_state *b)
{
    int order = strcmp(a->job, b->job);
    return order ? order : figure_order(a->ranks, b->ranks);
}

static int by_name_and_start(const void *left, const void *right)
{
    const struct found_state *a = left, *b = right;
    int order = by_name(a, b);
    if (!order)
        order = figure_order(a->started_unix_s, b->started_unix_s);
    return order ? order : figure_order(a->pid, b->pid);
}

static int by_rank(const void *left, const void *right)
{
    const struct found_state *a = left, *b = right;
    return figure_order(a->rank, b->rank);
}

static int newest_first(const void *left, const void *right)
{
    const struct found_state *a = ((const struct found_job *)left)->states;
    const struct found_state *b = ((const struct found_job *)right)->states;
    int order = figure_order(b->started_unix_s, a->started_unix_s);
    return order ? order : figure_order(b->pid, a->pid);
}

/* Ranks exchange no message to name their job. So a job is a series of states with one name from
 * the launcher, in order of start, and ends where a rank comes a second time. */
static struct found_job take_job(struct found_state *states, size_t most)
{
    struct found_job job = {.states = states};
    struct table ranks;
    table_init(&ranks);
    for (; job.count < most && by_name(states, &states[job.count]) == 0; job.count++) {
        struct found_state *state = &states[job.count];
        struct table_entry *seen = table_claim(&ranks, (uint64_t)state->rank + 1);
        if (seen && seen->value)
            break;
        if (seen)
            seen->value = state;
        job.running += state->status == PROCESS_STATUS_RUNNING;
        job.unknown += state->status == PROCESS_STATUS_UNKNOWN;
        if (state->snapshot_folder)
            job.snapshot_folder = state->snapshot_folder;
    }
    table_release(&ranks);
    qsort(states, job.count, sizeof *states, by_rank);
    return job;
}

/* A process that awaits MPI may leave that to a child, which is then the rank. The states are in
 * order of name and start. */
static void set_aside_parents(struct found_state *states, size_t count)
{
    for (struct found_state *state = states; state < states + count; state++) {
        bool has_successor = false;
        for (const struct found_state *later = state + 1;
             state->is_before_mpi && state->ranks > 1 && later < states + count &&
             by_name(state, later) == 0;
             later++)
            has_successor |= later->rank == state->rank;
        if (has_successor) {
            state->is_before_mpi = state->has_report = false;
            state->rank = 0;
            state->ranks = 1;
        }
    }
}

void jobs_group(struct state_scan *scan)
{
    if (scan->state_count == 0)
        return;
    forget_places(scan);
    free(scan->jobs);
    scan->job_count = 0;
    scan->jobs = calloc(scan->state_count, sizeof *scan->jobs);
    if (!scan->jobs) {
        message_print("there is too little memory to sort the state files.");
        scan->refused++;
        return;
    }
    qsort(scan->states, scan->state_count, sizeof *scan->states, by_name_and_start);
    set_aside_parents(scan->states, scan->state_count);
    qsort(scan->states, scan->state_count, sizeof *scan->states, by_name_and_start);
    for (size_t next = 0; next < scan->state_count;) {
        struct found_job job = take_job(&scan->states[next], scan->state_count - next);
        next += job.count;
        if (scan->counts_launchers || job.states->has_report)
            scan->jobs[scan->job_count++] = job;
    }
    qsort(scan->jobs, scan->job_count, sizeof *scan->jobs, newest_first);
}

void jobs_remove_launcher_files(const struct state_scan *scan)
{
    for (size_t index = 0; index < scan->state_count; index++) {
        const struct found_state *state = &scan->states[index];
        struct state_image image;
        if (state->status != PROCESS_STATUS_ENDED || state->has_report || !state->has_file)
            continue;
        if (state->is_ours && !state_load(state, MOST_STATE_BYTES, &image)) {
            trace_remove_work_file(&image);
            state_image_release(&image);
        }
        unlink(state->path);
    }
}
