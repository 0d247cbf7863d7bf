/* A marker file in the state folder tells whether the command only started others. Any launcher
 * or profiling process under the command removes it, and the command is reported only if it is
 * left. Any other program under it sets a bit of the marker's mode. With that bit set, CPU time
 * decides whether the command was a script. */
#include "common/core/process/run_command.h"

#include "common/base/launcher.h"
#include "common/base/run_log.h"
#include "common/base/run_marker.h"
#include "common/base/settings.h"
#include "common/base/standard_error.h"
#include "common/base/state_folder.h"
#include "common/base/text.h"
#include "common/core/state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { IDLE_CPU_US = 20000, SCRIPT_CPU_US = 200000 };

/* Programs that only start another. One of them may still exec the real command. */
static const char wrappers[] = "sh bash dash ash ksh mksh zsh csh tcsh fish busybox env time "
                               "timeout nice ionice chrt nohup setsid stdbuf taskset numactl "
                               "hwloc-bind setarch prlimit unshare xargs make";

/* What these run is in a file, so their arguments do not tell what they will start. */
static const char interpreters[] = "python pypy perl ruby julia node lua tclsh php java octave";

static struct {
    char marker[PATH_MAX]; /* "" if there is none; copied, as the program may clear its variables */
    pid_t command;
    int64_t own_cpu_us, children_cpu_us; /* at the start, since both outlast an exec */
} run;

static bool ends_with(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot, ending) == 0;
}

static void remove_earlier_state(void)
{
    char path[PATH_MAX];
    if (text_read_file(run.marker, path, sizeof path) && ends_with(path, STATE_FILE_ENDING))
        unlink(path);
}

static void end_as_script(void)
{
    if (getpid() == run.command && unlink(run.marker) == 0)
        run_marker_explain_script();
}

static void log_load(const char *name)
{
    if (launcher_is_called(name))
        run_log_note_launch();
    else if (strcmp(name, "mpiprof") != 0 && !launcher_has_helper_called(name))
        run_log_note(launcher_started_this_process() ? RUN_RANK_LOADED : RUN_LOADED);
}

/* Whether the command may be there only to start this program. tar starts gzip, but is no wrapper.
 */
static bool may_be_commands_purpose(const char *pid, const char *name)
{
    char path[64] = "", line[PATH_MAX];
    text_append(path, sizeof path, "/proc/%s/cmdline", pid ? pid : "0");
    size_t length = text_read_file(path, line, sizeof line);
    const char *command = text_base_name(line);
    if (length == 0 || length + 1 >= sizeof line || text_starts_with_any(command, interpreters) ||
        strcmp(command, "R") == 0)
        return true;
    char *arguments = line + strlen(line);
    for (char *next = arguments; next < line + length; next++)
        if (!*next)
            *next = ' ';
    return text_find_word(arguments, " /=;&|", name, strlen(name), strncmp) != NULL;
}

bool run_command_is_this_process(void)
{
    const char *name = program_invocation_short_name;
    const char *pid = getenv(setting_table[SETTING_RUN_PID].variable);
    const char *marker = getenv(setting_table[SETTING_RUN_MARKER].variable);
    bool is_command = pid && strtol(pid, NULL, 10) == getpid();
    if (marker && ends_with(marker, RUN_MARKER_ENDING))
        text_copy(run.marker, sizeof run.marker, marker);
    if (is_command) {
        remove_earlier_state();
        run_log_retract(RUN_SAMPLING);
    }
    log_load(name);
    if (launcher_is_called(name) || strcmp(name, "mpiprof") == 0) {
        run_command_cancel_report();
        return false;
    }
    bool is_wrapper = is_command && text_has_word(wrappers, name, strlen(name));
    /* A child that is only forked never comes here, and so counts as the command's own. */
    if (is_command)
        run_marker_set_may_be_script(run.marker, is_wrapper);
    else if (access(run.marker, F_OK) == 0 && may_be_commands_purpose(pid, name))
        run_marker_set_may_be_script(run.marker, true);
    run.command = is_command ? getpid() : 0;
    /* Anywhere else, `mpiprof run` has stayed behind to do that. */
    if (is_wrapper && launcher_started_this_process()) {
        /* GNU's tools close standard error as they exit. */
        standard_error_keep();
        atexit(end_as_script);
    }
    return is_command && !is_wrapper && (!run.marker[0] || access(run.marker, F_OK) == 0);
}

static int64_t cpu_us(int whose)
{
    struct rusage usage = {0};
    getrusage(whose, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
           usage.ru_stime.tv_usec;
}

void run_command_begin(const char *state_path)
{
    standard_error_keep();
    run_log_note_state(RUN_SAMPLING, state_path);
    run.own_cpu_us = cpu_us(RUSAGE_SELF);
    run.children_cpu_us = cpu_us(RUSAGE_CHILDREN);
    int file = open(run.marker, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return;
    /* On a full disk, an exec leaves that file to `mpiprof run` or `mpiprof clean`. */
    (void)!write(file, state_path, strlen(state_path));
    close(file);
}

void run_command_cancel_report(void)
{
    if (run.marker[0])
        unlink(run.marker);
}

bool run_command_end(void)
{
    run_log_retract(RUN_SAMPLING);
    int64_t own_us = cpu_us(RUSAGE_SELF) - run.own_cpu_us;
    int64_t children_us = cpu_us(RUSAGE_CHILDREN) - run.children_cpu_us;
    /* Only its own work tells a driver in Python from a solver in Python that runs mkdir. */
    bool mostly_waited = own_us < SCRIPT_CPU_US && own_us <= children_us;
    if (mostly_waited && run_marker_may_be_script(run.marker)) {
        end_as_script();
        return false;
    }
    /* A marker that went with the whole folder says nothing of what ran under the command. */
    bool was_cleared = state_file_path()[0] && access(state_file_path(), F_OK) != 0;
    /* Ranks that only print their usage, and never start MPI, would otherwise write one each. */
    return (!run.marker[0] || unlink(run.marker) == 0 || was_cleared) &&
           (own_us >= IDLE_CPU_US || launcher_is_first_process());
}
