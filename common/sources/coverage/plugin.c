/* Has each module write its counters to a private folder, and reads them from there. */
#include "common/sources/coverage/plugin.h"

#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/coverage/profiled_counts.h"
#include "common/sources/coverage/unit.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each module needs a new one: libgcov would add a file that is there to its counters. */
static bool make_folder(struct reading *reading)
{
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && temporary[0] ? temporary : "/tmp";
    reading->folder[0] = '\0';
    text_append(reading->folder, sizeof reading->folder, "%s/mpiprof-coverage-XXXXXX", temporary);
    return mkdtemp(reading->folder) ||
           reading_fail(reading, "cannot write in %s (%s); set TMPDIR to a writable folder",
                        temporary, strerror(errno));
}

static void read_data_file(struct reading *reading, const FTSENT *entry)
{
    if (entry->fts_info == FTS_F)
        unit_read(reading, entry->fts_path);
}

static void remove_entry(struct reading *reading, const FTSENT *entry)
{
    (void)reading;
    if (entry->fts_info != FTS_D)
        remove(entry->fts_path);
}

/* In one order, so that all ranks meet the same problem first. */
static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void walk_folder(struct reading *reading, void (*visit)(struct reading *, const FTSENT *))
{
    FTS *walk = fts_open((char *[]){reading->folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        visit(reading, entry);
    if (walk)
        fts_close(walk);
}

/* No module can be unloaded while the loader is calling this. */
static int read_module(struct dl_phdr_info *loaded, size_t size, void *context)
{
    (void)size;
    struct reading *reading = context;
    struct libgcov libgcov;
    if (!libgcov_find(reading, loaded, &libgcov))
        return 0;
    struct gcov_unit *units = profiled_counts_finish(reading, &libgcov);
    if (!units || !make_folder(reading))
        return 0;
    size_t lines_before = reading->counts->sets[ROWS_COUNTED_LINES].count;
    reading->module = libgcov.module;
    reading->gcov = NULL;
    if (libgcov_dump(reading, &libgcov, units))
        walk_folder(reading, read_data_file);
    if (reading->counts->sets[ROWS_COUNTED_LINES].count == lines_before)
        reading_fail(reading, "%s could not write its counters under TMPDIR", libgcov.path);
    walk_folder(reading, remove_entry);
    reading->module = NULL;
    return 0;
}

static void read_all(struct profile *counts)
{
    struct reading reading = {.counts = counts};
    dl_iterate_phdr(read_module, &reading);
    struct source_row source = {COVERAGE_SOURCE, "measured", NULL, 1};
    bool counted = counts->sets[ROWS_COUNTED_LINES].count > 0;
    if (!counted)
        reading_fail(&reading, "no code that was built with --coverage is loaded, or it was "
                               "stripped of its symbols");
    if (reading.problem[0]) {
        source.status = counted ? "truncated" : "unavailable";
        source.reason = reading.problem;
    }
    profile_add(counts, ROWS_SOURCES, &source);
}

EXPORTED const struct coverage_plugin mpiprof_coverage = {profiled_counts_toggle,
                                                          profiled_counts_reset, read_all};
