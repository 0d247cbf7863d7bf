#include "common/core/output/notice.h"

#include "common/base/run_log.h"
#include "common/base/shell_word.h"
#include "common/base/text.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPENING_BYTES = 512 };

static bool name_notice(const struct destination *destination, struct prefix *name)
{
    destination_prefix(destination, 0, name);
    return text_append(name->path, sizeof name->path, ".%d" NOTICE_ENDING, destination->pid);
}

static void make_opening(const struct destination *destination, char opening[OPENING_BYTES])
{
    snprintf(opening, OPENING_BYTES,
             "mpiprof removes this file when it has written the report of %s (process %d).\n"
             "Until then, these commands work on %s:\n\n",
             destination->program, destination->pid, destination->host);
}

void notice_post(const struct destination *destination, const char *state_folder,
                 bool has_snapshots)
{
    struct prefix name;
    FILE *stream = name_notice(destination, &name) ? fopen(name.path, "wxe") : NULL;
    if (!stream)
        return;
    char opening[OPENING_BYTES];
    make_opening(destination, opening);
    static char quoted[SHELL_WORD_BYTES];
    shell_word(state_folder, quoted);
    fprintf(stream,
            "%s    mpiprof status %s     shows where each rank is\n"
            "    mpiprof recover %s    writes a report, even if the job has died\n",
            opening, quoted, quoted);
    struct prefix prefix;
    destination_prefix(destination, 0, &prefix);
    shell_word(prefix.path, quoted);
    if (has_snapshots)
        fprintf(stream,
                "\nAnd these on any host that has this folder, once the job has run for 5 s:\n\n"
                "    mpiprof status %s\n"
                "    mpiprof report %s\n",
                quoted, quoted);
    if (fclose(stream) == 0)
        run_log_note_notice(name.path);
    else
        unlink(name.path);
}

/* A process on another host may have had the same id, and posted its notice first. */
void notice_withdraw(const struct destination *destination)
{
    struct prefix name;
    struct stat status;
    if (!name_notice(destination, &name) || lstat(name.path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return;
    char opening[OPENING_BYTES], found[OPENING_BYTES];
    make_opening(destination, opening);
    text_read_file(name.path, found, sizeof found);
    if (text_starts_with(found, opening))
        unlink(name.path);
}
