#include "cli/launch/static_programs.h"

#include "cli/executable.h"
#include "cli/launch/launcher_line.h"
#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/run_log.h"
#include "report/symbols/elf_files.h"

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

void static_programs_warn(char *const *command)
{
    if (launcher_is_called(command[0]))
        launcher_line_visit(command, warn_if_static);
    else
        warn_if_static(command[0]);
}
