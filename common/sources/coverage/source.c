/* Execution counts of the lines in code that was built with --coverage. */
#include "common/core/source.h"
#include "common/base/plugin.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/core/control/control.h"
#include "common/core/kernel/usage.h"
#include "common/core/process/phase.h"
#include "common/core/process/this_process.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/coverage/plugin.h"
#include "common/sources/coverage/rows.h"

#include <limits.h>
#include <unistd.h>

/* glibc's way to register the destructor of a C++ thread_local. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *in_library);

static struct profile counts;
static bool counts_are_read;
static const struct coverage_plugin *plugin;
static char load_problem[PATH_MAX];

static void stop_or_start(void)
{
    if (plugin)
        plugin->stop_or_start();
}

static void reset(void)
{
    if (plugin)
        plugin->reset();
}

static void read_counts(void)
{
    if (counts_are_read)
        return;
    counts_are_read = true;
    profile_init(&counts);
    if (plugin)
        plugin->read(&counts);
    else
        profile_add(&counts, ROWS_SOURCES,
                    &(struct source_row){COVERAGE_SOURCE, "unavailable", load_problem, 1});
}

static void read_as_exit_begins(void *unused)
{
    (void)unused;
    struct control_lock lock;
    control_lock(&lock);
    if (process_is_recording())
        read_counts();
    control_unlock(&lock);
}

/* libgcov adds earlier runs' files to its counters in the program's destructors. Those come before
 * the exit handler of a profiler that started ahead of main, but after the main thread's own. */
static void open_coverage(void)
{
    reset(); /* the child of a fork may have its parent's copies */
    if (!setting_is(SETTING_COVERAGE, "on"))
        return;
    /* Not at the first stop, whose lock a library's constructor may be waiting for. */
    const char *problem = "";
    plugin = plugin_load_isolated(COVERAGE_PLUGIN, COVERAGE_SYMBOL, &problem);
    text_copy(load_problem, sizeof load_problem, plugin ? "" : problem);
    if (this_thread_id() == getpid())
        __cxa_thread_atexit_impl(read_as_exit_begins, NULL, &counts);
}

static void add_rows(struct profile *profile)
{
    if (!setting_is(SETTING_COVERAGE, "on"))
        return;
    read_counts();
    struct line_count_row *rows = counts.sets[ROWS_LINE_COUNTS].rows;
    for (size_t index = 0; index < counts.sets[ROWS_LINE_COUNTS].count; index++)
        rows[index].rank = this_process.record->rank;
    profile_merge(profile, &counts);
    profile_release(&counts);
    counts_are_read = false;
}

const struct source coverage_source = {
    .open = open_coverage,
    .finish = add_rows,
    .stop = stop_or_start,
    .start = stop_or_start,
    .reset = reset,
};
