#include "cli/states/scan.h"

#include "common/base/message.h"
#include "common/base/run_marker.h"
#include "common/base/settings.h"
#include "common/base/state_folder.h"
#include "common/base/text.h"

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

void scan_keep(struct state_scan *scan, bool (*wanted)(const struct found_state *state))
{
    size_t kept = 0;
    for (size_t index = 0; index < scan->state_count; index++)
        if (wanted(&scan->states[index]))
            scan->states[kept++] = scan->states[index];
        else
            free(scan->states[index].path);
    scan->state_count = kept;
}

void scan_release(struct state_scan *scan)
{
    for (size_t index = 0; index < scan->state_count; index++)
        free(scan->states[index].path);
    free(scan->states);
    free(scan->jobs);
}
