/* mpiprof run: turns options into settings, preloads the library, and starts the command. */
#include "cli/commands.h"
#include "cli/executable.h"
#include "cli/launch/launcher_line.h"
#include "cli/launch/preload.h"
#include "cli/supervisor/supervisor.h"
#include "cli/usage.h"
#include "common/base/clock.h"
#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/run_log.h"
#include "common/base/run_marker.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "report/analysis/owners/lists.h"
#include "report/symbols/elf_files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It has no dynamic loader, and so ignores LD_PRELOAD. */
static void warn_if_static(const char *program)
{
    /* A line such as `a : a` names one program twice. */
    static const char *last_warned = "";
    char path[PATH_MAX];
    struct elf_file file;
    if (strcmp(program, last_warned) == 0 || !executable_find(program, path) ||
        !elf_file_open(&file, path))
        return;
    if (executable_is_static(file.elf)) {
        message_for_job("%s is statically linked, so it cannot be profiled; running it as it is. "
                        "Link it dynamically to get a report.",
                        program);
        run_log_note(RUN_ANSWERED);
        last_warned = program;
    }
    elf_file_close(&file);
}

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* The launcher or a job script may start the ranks in another folder. */
static void make_absolute(enum setting_id id, const char *folder)
{
    const struct setting *setting = &setting_table[id];
    const char *typed = getenv(setting->variable);
    char value[SETTING_VALUE_BYTES], problem[SETTING_PROBLEM_BYTES];
    if (!typed || !setting_parse(id, typed, value, problem) || !value[0] || value[0] == '/')
        return;
    char path[SETTING_VALUE_BYTES] = "";
    for (; *folder; folder++)
        text_append(path, sizeof path,
                    *folder == '%' && setting->type == SETTING_IS_PREFIX ? "%%%c" : "%c", *folder);
    if (text_append(path, sizeof path, "/%s", value))
        setenv(setting->variable, path, true);
}

static void make_list_absolute(enum setting_id id)
{
    const char *typed = getenv(setting_table[id].variable);
    char list[SETTING_VALUE_BYTES];
    if (!typed || strlen(typed) >= sizeof list)
        return;
    code_list_make_absolute(typed, list);
    setenv(setting_table[id].variable, list, true);
}

static void make_paths_absolute(void)
{
    make_list_absolute(SETTING_OWN_CODE);
    make_list_absolute(SETTING_LIBRARY_CODE);
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder))
        return;
    for (int id = 0; id < SETTING_COUNT; id++)
        if (setting_table[id].type == SETTING_IS_PATH ||
            setting_table[id].type == SETTING_IS_PREFIX)
            make_absolute(id, strcmp(folder, "/") == 0 ? "" : folder);
}

static void mark_start(void)
{
    const char *variable = setting_table[SETTING_RUN_STARTED].variable;
    const char *outer = getenv(variable);
    char now_ns[32] = "";
    text_append(now_ns, sizeof now_ns, "%" PRIu64, clock_read_ns(CLOCK_REALTIME));
    setenv(variable, now_ns, !outer || !outer[0]);
    if (launcher_job_id())
        setenv(setting_table[SETTING_BATCH_JOB].variable, launcher_job_id(), true);
}

/* Under a launcher there is no supervisor, as that would add a process to every rank. */
static int exec_command(char **command, char **arguments)
{
    make_paths_absolute();
    mark_start();
    settings_load_quietly(environ);
    bool is_launcher = launcher_is_called(command[0]);
    if (is_launcher || !launcher_started_this_process())
        supervisor_start(arguments, is_launcher);
    if (is_launcher) {
        run_log_note_launch();
        run_log_note(RUN_IS_OF_LAUNCHER);
    } else {
        run_marker_place();
    }
    preload_profiler(command);
    if (is_launcher)
        launcher_line_visit(command, NULL, warn_if_static);
    else
        warn_if_static(command[0]);
    execvp(command[0], command);
    int cause = errno;
    run_marker_remove(getpid());
    run_log_note(RUN_ANSWERED);
    message_print("cannot run %s (%s).", command[0], strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int command_run(int argc, char **argv)
{
    struct usage usage = {
        "Usage: mpiprof run [OPTION...] [--] COMMAND...\n\n"
        "Runs COMMAND with the profiler preloaded. The exit status is the command's.\n"
        "Outside the launcher, it also writes the report of a job that dies.",
        .examples = "  mpiprof run -- mpirun -np 4 ./app\n"
                    "  mpirun -np 4 mpiprof run -o results/%e-%j -- ./app\n"
                    "  mpiprof run ./openmp_app",
    };
    struct usage_option *next = usage.options;
    for (const struct setting *each = setting_table; each < setting_table + SETTING_COUNT; each++)
        if (each->option)
            *next++ = (struct usage_option){each->option, each->values, each->help, .setting = each,
                                            .letter = each->letter};
    struct operands command = usage_read_options(&usage, argc, argv);
    if (command.count == 0)
        return usage_error("give a command to run");
    return exec_command(command.words, argv - 1);
}
