#include "common/runtime/output/notice.h"

#include "common/base/text.h"

#include <stdio.h>
#include <unistd.h>

static bool name_notice(const struct destination *destination, struct prefix *name)
{
    destination_prefix(destination, 0, name);
    return text_append(name->path, sizeof name->path, ".%d.unfinished", destination->pid);
}

void notice_post(const struct destination *destination, const char *state_folder)
{
    struct prefix name;
    FILE *stream = name_notice(destination, &name) ? fopen(name.path, "wxe") : NULL;
    if (!stream)
        return;
    fprintf(stream,
            "mpiprof removes this file when it has written the report of %s (process %d).\n"
            "Until then, these commands work on %s:\n\n"
            "    mpiprof status %s     shows where each rank is\n"
            "    mpiprof recover %s    writes a report, even if the job has died\n",
            destination->program, destination->pid, destination->host, state_folder, state_folder);
    fclose(stream);
}

void notice_withdraw(const struct destination *destination)
{
    struct prefix name;
    if (name_notice(destination, &name))
        unlink(name.path);
}
