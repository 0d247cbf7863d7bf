#include "common/core/process/gmon.h"

#include "common/base/text.h"

#include <stdlib.h>
#include <sys/time.h>

static char prefix[32];

/* glibc reads the variable in an exit handler that is older than this one, and so runs later. Until
 * then the program's environment stays as it was. */
static void set_prefix(void)
{
    setenv("GMON_OUT_PREFIX", prefix, false);
}

/* The start-up code of -pg sets this timer going. */
static bool may_write_gmon(void)
{
    struct itimerval timer;
    return getitimer(ITIMER_PROF, &timer) == 0 && timerisset(&timer.it_interval);
}

void gmon_name_for_rank(int rank, int ranks)
{
    if (ranks > 1 && may_write_gmon() &&
        text_append(prefix, sizeof prefix, "gmon.out.rank%d", rank))
        atexit(set_prefix);
}
