/* The schemas of sleeps, and the readers that turn records into rows. */
#include "common/profile/source_rows.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/samples/other_threads.h"
#include "common/sources/samples/stacks.h"
#include "common/sources/sleeps/estimate.h"
#include "common/sources/sleeps/rows.h"

#define ROW struct sleep_row
DEFINE_SCHEMA(sleeps, STACK_KEY, REQUIRED(state, KEY, ROLE(STATE)), OPTIONAL(reason, KEY), RANK_KEY,
              THREAD_KEY, REGION_KEY, REQUIRED(time_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct monitor_row
DEFINE_SCHEMA(monitors, RANK_KEY, REQUIRED(wakes, SUM, UNIT(COUNT)),
              REQUIRED(cpu_ns, SUM, UNIT(NS)));
#undef ROW

/* What three samples stand for by default, which give a sampled thread its row. */
enum { LEAST_CPU_NS_OF_OTHER_THREAD = 12000000 };

static void read_monitor(struct state_reader *reader, const void *record)
{
    const struct monitor_record *monitor = record;
    profile_add(reader->profile, ROWS_MONITORS,
                &(struct monitor_row){reader->process->rank, monitor->wakes, monitor->cpu_ns});
}

static void read_queue_time(struct state_reader *reader, const void *record)
{
    const struct queue_time_record *times = record;
    uint32_t number = (uint32_t)times->thread;
    if (!(number & OTHER_THREAD))
        return;
    if (number & WITHOUT_SAMPLER && times->cpu_ns >= LEAST_CPU_NS_OF_OTHER_THREAD)
        other_thread_add(reader, number, times->cpu_ns);
    struct thread_state_row row =
        thread_state_row_of(reader->process->rank, other_thread_number(reader, number),
                            THREAD_CPU_WAIT, times->queued_ns);
    if (row.thread != UNKNOWN && row.time_ns)
        profile_add(reader->profile, ROWS_THREAD_STATES, &row);
}

static const char *first_sleep_fault(const struct profile *profile)
{
    FOR_EACH_ROW (sleep_row, sleep, profile, ROWS_SLEEPS) {
        if (sleep->stack != UNKNOWN && !stack_find(profile, sleep->stack))
            return "a sleep names a stack that is not listed";
        if (!state_may_sleep(state_named(sleep->state)))
            return "a sleep's state is none that sleeps are kept for";
    }
    return NULL;
}

const struct source_rows sleeps_rows = {
    .records =
        {
            {RECORD_MONITOR, sizeof(struct monitor_record), read_monitor},
            {RECORD_SLEEP, sizeof(struct sleep_record), NULL},
            {RECORD_QUEUE_TIME, sizeof(struct queue_time_record), read_queue_time},
        },
    .finish_reader = sleeps_estimate,
    .check = first_sleep_fault,
};
