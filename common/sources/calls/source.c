/* Calls are followed while profiling is stopped, since one may span a start, but not counted. */
#include "common/core/source.h"
#include "common/base/settings.h"
#include "common/core/state_file.h"
#include "common/sources/calls/rows.h"

/* The first call that is counted replaces this. */
static void note_no_calls(void)
{
    if (setting_is(SETTING_CALLS, "on"))
        source_note("calls", SOURCE_UNAVAILABLE,
                    "no code that was built with -finstrument-functions ran, or the program "
                    "defines that option's hooks itself");
}

/* Its thread goes on writing it, so the reader subtracts. */
static void reset_arc(void *record)
{
    struct call_arc_record *arc = record;
    arc->at_reset.calls = arc->calls;
    arc->at_reset.self_ticks = stopwatch_ticks(&arc->self, clock_ticks());
    arc->at_reset.total_ticks = stopwatch_ticks(&arc->total, clock_ticks());
}

static void reset(void)
{
    state_file_visit(RECORD_CALL_ARC, reset_arc);
}

const struct source calls_source = {.open = note_no_calls, .reset = reset};
