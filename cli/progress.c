#include "cli/progress.h"

#include "common/base/clock.h"

#include <stdio.h>
#include <unistd.h>

enum { INTERVAL_NS = NS_PER_S / 10 };

static int shown_columns;
static uint64_t shown_at_ns;

void progress_say(const char *activity)
{
    /* A command in the background would write over the user's prompt. */
    if (tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    progress_clear();
    shown_columns = fprintf(stderr, "mpiprof: %s\r", activity) - 1;
    shown_at_ns = clock_read_ns(CLOCK_MONOTONIC);
}

void progress_show(const char *thing, size_t done, size_t count)
{
    if (shown_columns > 0 && clock_read_ns(CLOCK_MONOTONIC) - shown_at_ns < INTERVAL_NS)
        return;
    char activity[80];
    snprintf(activity, sizeof activity, "reading %s %zu of %zu", thing, done + 1, count);
    progress_say(activity);
}

void progress_clear(void)
{
    if (shown_columns > 0)
        fprintf(stderr, "%*s\r", shown_columns, "");
    shown_columns = 0;
}
