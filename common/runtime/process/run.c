/* Who is to ask for the report, and where the measured time begins and ends. */
#include "common/base/launcher.h"
#include "common/base/text.h"
#include "common/runtime/counters/counters.h"
#include "common/runtime/heap/heap.h"
#include "common/runtime/process/gmon.h"
#include "common/runtime/process/provisional.h"
#include "common/runtime/process/recovery.h"
#include "common/runtime/process/shared.h"
#include "common/runtime/sampler/sampler.h"
#include "common/runtime/source.h"
#include "common/runtime/thread.h"
#include "common/runtime/window/attendant.h"
#include "common/runtime/window/window.h"

#include <errno.h>

static void expect_report(void)
{
    int program_errno = errno;
    process.is_provisional = false;
    provisional_cancel();
    recovery_expect_report(&process.destination);
    errno = program_errno;
}

void process_report_at_exit(void)
{
    if (process_start() && !atomic_exchange(&process.wants_exit_report, true) &&
        !process.uses_mpi) {
        destination_check(&process.destination);
        expect_report();
    }
}

void process_expect_mpi(void)
{
    int program_errno = errno, rank, ranks;
    if (process.phase == PHASE_RUNNING && !process.uses_mpi) {
        if (launcher_rank(&rank, &ranks)) {
            process.record->ranks = process.destination.ranks = ranks;
            process.record->rank = rank;
        }
        expect_report();
    }
    errno = program_errno;
}

static uint64_t reach_boundary(uint64_t *real_ticks)
{
    *real_ticks = clock_real_ticks();
    uint64_t now_ticks = clock_less_halts(*real_ticks);
    void (*settle)(uint64_t) = process.settle;
    if (settle)
        settle(now_ticks);
    return now_ticks;
}

void process_begin_run(const struct mpi_start *start)
{
    if (process.phase != PHASE_RUNNING)
        return;
    struct window_hold hold;
    window_hold(&hold);
    struct process_record *record = process.record;
    process.uses_mpi = true;
    record->rank = start->rank;
    record->ranks = start->ranks;
    record->init_ticks = start->init_ticks;
    text_copy(record->mpi_library, sizeof record->mpi_library, start->library);
    source_note("mpi", SOURCE_MEASURED, NULL);
    gmon_name_for_rank(start->rank, start->ranks);

    process.destination.ranks = start->ranks;
    process.destination.spawned = start->spawned;
    if (start->rank == 0)
        destination_check(&process.destination);
    expect_report();

    attendant_begin_run();
    record->last_mark = clock_mark_now();
    record->run_start_ticks = reach_boundary(&record->real_start_ticks);
    threads_begin_run(record->run_start_ticks, false);
    sampler_begin_run();
    counters_begin_run();
    window_release(&hold);
}

void process_end_run(void)
{
    if (!atomic_compare_exchange_strong(&process.phase, &(enum phase){PHASE_RUNNING}, PHASE_ENDED))
        return;
    struct window_hold hold;
    window_hold(&hold);
    sampler_stop();
    counters_stop();
    process.record->run_end_ticks = reach_boundary(&process.record->real_end_ticks);
    threads_end_run(process.record->run_end_ticks);
    process.record->run_is_closed = true;
    heap_stop();
    attendant_wake();
    process.record->peak_rss_bytes = usage_peak_rss_bytes();
    window_release(&hold);
}

void process_on_run_boundary(void (*settle)(uint64_t now_ticks))
{
    process.settle = settle;
}
