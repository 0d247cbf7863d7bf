#include "common/base/run_marker.h"

#include "common/base/message.h"
#include "common/base/run_log.h"
#include "common/base/settings.h"
#include "common/base/state_folder.h"
#include "common/base/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool run_marker_path(const char *folder, int64_t pid, uint64_t run_started_unix_ns,
                     char path[PATH_MAX])
{
    path[0] = '\0';
    return text_append(path, PATH_MAX, "%s/%" PRId64 "-%" PRIu64 RUN_MARKER_ENDING, folder, pid,
                       run_started_unix_ns);
}

static bool create_marker(char path[PATH_MAX])
{
    char folder[PATH_MAX];
    if (!state_folder_make(setting_value(SETTING_STATE_DIR), folder) ||
        !run_marker_path(folder, getpid(), setting_number(SETTING_RUN_STARTED), path))
        return false;
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return file >= 0 && close(file) == 0;
}

void run_marker_place(void)
{
    char pid[32] = "", path[PATH_MAX];
    text_append(pid, sizeof pid, "%d", (int)getpid());
    setenv(setting_table[SETTING_RUN_PID].variable, pid, true);
    setenv(setting_table[SETTING_RUN_MARKER].variable, create_marker(path) ? path : "", true);
}

void run_marker_remove(int64_t pid)
{
    char folder[PATH_MAX], path[PATH_MAX];
    if (state_folder_find(setting_value(SETTING_STATE_DIR), folder) &&
        run_marker_path(folder, pid, setting_number(SETTING_RUN_STARTED), path))
        unlink(path);
}

void run_marker_set_may_be_script(const char *path, bool may_be_script)
{
    if (path[0])
        chmod(path, S_IRUSR | S_IWUSR | (may_be_script ? S_IXUSR : 0));
}

bool run_marker_may_be_script(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IXUSR);
}

void run_marker_explain_script(void)
{
    message_for_job(
        "found no report: the command is a script or a wrapper, and nothing under it on "
        "this host started MPI or OpenMP through the profiler. To profile a program that "
        "uses neither, put `mpiprof run` directly before that program.");
    run_log_note(RUN_ANSWERED);
}
