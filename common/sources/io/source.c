/* The hooks of file I/O. */
#include "common/core/source.h"
#include "common/base/settings.h"
#include "common/core/state_file.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/io/callers.h"
#include "common/sources/io/counting.h"
#include "common/sources/io/descriptors.h"

/* Another tool may come first, so asking the loader who defines a function would not tell. The call
 * also makes the wrappers ready, whether or not they are to count. */
static bool reaches_wrappers(void)
{
    io_wrappers_are_reached = false;
    (void)!access("", F_OK);
    return io_wrappers_are_reached;
}

static void open_io(void)
{
    bool can_see_calls = reaches_wrappers();
    if (setting_is(SETTING_IO, "off")) {
        source_note(IO_SOURCE, SOURCE_OFF, NULL);
        return;
    }
    if (!can_see_calls) {
        source_note(IO_SOURCE, SOURCE_UNAVAILABLE,
                    "the profiler was loaded after the C library, as under OMP_TOOL_LIBRARIES "
                    "alone, so it cannot see calls on files; preload it");
        return;
    }
    coarse_clock_find();
    io_names_forget();
    io_descriptors_open();
    io_callers_open();
    io_accounts_forget();
    io_run_start_ticks = 0;
    io_recent_ticks = clock_ns_to_ticks(NS_PER_S / 1000);
    source_note(IO_SOURCE, SOURCE_MEASURED, NULL);
    if (io_was_missed)
        source_truncate(IO_SOURCE, "the program used files before its first MPI, OpenMP or API "
                                   "call, which started the counts; put `mpiprof run` directly "
                                   "before the program to count those too");
    io_is_on = true;
}

static void close_io(void)
{
    io_is_on = false;
}

static void leave_to_parent(void)
{
    close_io();
    io_was_missed = false;
    io_open_call = NULL;
    io_quick_accounts = NULL;
}

static void set_aside_site(void *record)
{
    struct io_site_record *site = record;
    site->calls_before_init = site->timing.calls;
    site->bytes_before_init = site->bytes_read + site->bytes_written;
    site->before_init_ticks += site->timing.ticks;
    site->timing.ticks = site->timing.max_ticks = site->timing.calls_to_skip = 0;
    site->point_ticks = site->callers.start_ticks = site->callers.end_ticks = 0;
    site->sampled_timing = (struct sampled_timing){.calls_accounted = site->timing.calls};
}

static void set_aside_file(void *record)
{
    struct io_file_record *file = record;
    for (int operation = 0; operation < IO_OPERATION_COUNT; operation++) {
        file->before_init_ticks += file->ticks[operation];
        file->ticks[operation] = 0;
    }
}

/* The counts go on, but only the time from here is part of the run. */
static void begin_run(void)
{
    io_run_start_ticks = clock_ticks();
    state_file_visit(RECORD_IO_SITE, set_aside_site);
    state_file_visit(RECORD_IO_FILE, set_aside_file);
}

/* A call that is open will add its later time and its bytes, and so still counts. */
static void reset_site(void *record)
{
    struct io_site_record *site = record;
    *site = (struct io_site_record){.label = site->label,
                                    .timing.calls = site->open_since_ticks != 0,
                                    .open_since_ticks = site->open_since_ticks,
                                    .least_file = site->least_file,
                                    .greatest_file = site->greatest_file,
                                    .named_region = site->named_region,
                                    .operation = site->operation,
                                    .is_buffered = site->is_buffered};
}

static void reset_file(void *record)
{
    struct io_file_record *file = record;
    *file = (struct io_file_record){file->file, file->open_operation,
                                    .open_since_ticks = file->open_since_ticks};
    file->calls[file->open_operation] = file->open_since_ticks != 0;
}

static void reset(void)
{
    io_run_start_ticks = clock_ticks();
    state_file_visit(RECORD_IO_SITE, reset_site);
    state_file_visit(RECORD_IO_FILE, reset_file);
}

static void end_thread(struct thread *thread)
{
    (void)thread;
    io_note_thread_exit();
}

const struct source io_source = {
    .open = open_io,
    .begin_run = begin_run,
    .end_run = close_io,
    .reset = reset,
    .thread_exit = end_thread,
    .fork_child = leave_to_parent,
};
