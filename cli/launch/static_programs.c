#include "cli/launch/static_programs.h"

#include "cli/executable.h"
#include "cli/launch/launcher_line.h"
#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/run_log.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static void warn_if_static(const char *program)
{
    /* A line such as `a : a` names one program twice. */
    static const char *last_warned = "";
    char path[PATH_MAX];
    if (strcmp(program, last_warned) == 0 || !executable_find(program, path))
        return;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    if (executable_is_static(elf)) {
        message_for_job("%s is statically linked, so it cannot be profiled; running it as it is. "
                        "Link it dynamically to get a report.",
                        program);
        run_log_note(RUN_ANSWERED);
        last_warned = program;
    }
    elf_end(elf);
    close(descriptor);
}

void static_programs_warn(char *const *command)
{
    elf_version(EV_CURRENT);
    if (launcher_is_called(command[0]))
        launcher_line_visit(command, warn_if_static);
    else
        warn_if_static(command[0]);
}
