#include "cli/states/jobs.h"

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

/* Not mapped, as a file that shrank would raise SIGBUS. A running process may be adding to it, so
 * its length is taken after its header has been read. */
static const char *read_image(int file, size_t limit, struct state_image *image)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return "it is not a regular file";
    size_t wanted = min_u64(limit, (size_t)status.st_size + STATE_GROWTH_BYTES);
    char *bytes = malloc(wanted);
    ssize_t size = bytes ? pread(file, bytes, wanted, 0) : -1;
    const char *problem =
        size < 0 || fstat(file, &status) != 0
            ? strerror(errno)
            : state_image_open(image, bytes, (size_t)size, (size_t)status.st_size);
    free(bytes);
    return problem;
}

const char *state_load(const char *path, size_t limit, struct state_image *image)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return strerror(errno);
    const char *problem = read_image(file, limit, image);
    close(file);
    return problem;
}

static void refuse(struct state_scan *scan, const char *path, const char *problem)
{
    scan->refused++;
    if (!scan->is_quiet)
        message_print("cannot use %s: %s.", path, problem);
}

static enum process_status status_of(const struct state_image *image)
{
    static struct process_identity observer;
    if (!observer.pid)
        observer = process_identity_own();
    char host[sizeof image->process->host] = "";
    gethostname(host, sizeof host - 1);
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it takes strerror() to give NULL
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

static struct found_state describe(const char *path, const struct state_image *image)
{
    struct stat status;
    struct found_state state = {
        .path = strdup(path),
        .status = status_of(image),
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
    char marker[PATH_MAX];
    state.is_run_command = !state.has_report && state.path && state_marker_path(&state, marker) &&
                           access(marker, F_OK) == 0;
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

static void add_file(struct state_scan *scan, const char *path)
{
    struct state_image image;
    const char *problem = state_load(path, STATE_HEADER_BYTES, &image);
    if (problem) {
        refuse(scan, path, problem);
        if (scan->on_refusal)
            scan->on_refusal(path);
        return;
    }
    struct found_state state = describe(path, &image);
    state_image_release(&image);
    if (scan->is_wanted && !scan->is_wanted(&state)) {
        free(state.path);
        return;
    }
    struct found_state *states =
        state.path ? reallocarray(scan->states, scan->state_count + 1, sizeof state) : NULL;
    if (!states) {
        free(state.path);
        refuse(scan, path, strerror(ENOMEM));
        return;
    }
    scan->states = states;
    states[scan->state_count++] = state;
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
        else if (strcmp(ending, RUN_MARKER_ENDING) == 0 && scan->on_marker)
            scan->on_marker(path);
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
        refuse(scan, path, strerror(errno));
    }
}

void scan_release(struct state_scan *scan)
{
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

void jobs_find(struct state_scan *scan, char **paths)
{
    settings_load(environ);
    if (!*paths)
        scan_add(scan, "");
    for (; *paths; paths++)
        scan_add(scan, *paths);
    jobs_group(scan);
}

bool jobs_choose(struct state_scan *scan, const char *typed)
{
    if (!typed)
        return true;
    char *rest;
    int64_t pid = strtoll(typed, &rest, 10);
    for (size_t index = 0; !*rest && index < scan->job_count; index++)
        if (scan->jobs[index].states->pid == pid) {
            scan->jobs[0] = scan->jobs[index];
            scan->job_count = 1;
            return true;
        }
    message_print("there is no job %s here. `mpiprof status` lists the jobs.", typed);
    return false;
}

void jobs_remove_launcher_files(const struct state_scan *scan)
{
    for (size_t index = 0; index < scan->state_count; index++) {
        const struct found_state *state = &scan->states[index];
        struct state_image image;
        if (state->status != PROCESS_STATUS_ENDED || state->has_report)
            continue;
        if (state->is_ours && !state_load(state->path, MOST_STATE_BYTES, &image)) {
            trace_remove_work_file(&image);
            state_image_release(&image);
        }
        unlink(state->path);
    }
}
