#include "common/core/process/late_start.h"

#include "common/base/clock.h"
#include "common/base/launcher.h"
#include "common/base/process_identity.h"
#include "common/base/standard_error.h"
#include "common/base/unwrapped.h"
#include "common/core/off_cpu.h"
#include "common/core/process/phase.h"
#include "common/core/process/this_process.h"
#include "common/core/thread.h"

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

static struct {
    pid_t pid;
    uint64_t monotonic_ns;
    bool is_late; /* by dlopen(), as OMP_TOOL_LIBRARIES has it at the first OpenMP call */
} loaded;

static struct late_start late_start;
static uint64_t first_start_ticks;

void late_start_note_load(void)
{
    loaded.pid = getpid();
    loaded.monotonic_ns = clock_read_ns(CLOCK_MONOTONIC);
    loaded.is_late = !libc_dlsym(dlopen(NULL, RTLD_LAZY), "mpiprof_core_process_start");
    dlerror();
    if (loaded.is_late)
        standard_error_note_late_load();
}

uint64_t late_start_process_age_ns(void)
{
    uint64_t start_time = process_identity_own().start_time;
    /* The start is rounded down. */
    uint64_t tick_ns = NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
    uint64_t start_ns = start_time * tick_ns + tick_ns / 2;
    return start_time ? max_u64(excess_u64(clock_read_ns(CLOCK_BOOTTIME), start_ns), 1) : 0;
}

uint64_t late_start_since_load_ns(void)
{
    return loaded.pid == getpid() ? clock_read_ns(CLOCK_MONOTONIC) - loaded.monotonic_ns : 0;
}

static uint64_t program_age_ns(void)
{
    uint64_t since_load_ns = late_start_since_load_ns();
    if (!loaded.is_late || loaded.pid != getpid())
        return since_load_ns;
    /* The kernel keeps the time of the fork, not of the exec. A process that has had children may
     * have been a shell for any length of time. */
    struct rusage children;
    uint64_t age_ns = late_start_process_age_ns();
    late_start.is_unknown =
        !age_ns || getrusage(RUSAGE_CHILDREN, &children) != 0 || children.ru_minflt > 0;
    return late_start.is_unknown ? since_load_ns : max_u64(since_load_ns, age_ns);
}

uint64_t late_start_off_cpu_ns(void)
{
    return excess_u64(clock_read_ns(CLOCK_MONOTONIC), clock_read_ns(CLOCK_THREAD_CPUTIME_ID));
}

void late_start_count(uint64_t off_cpu_before_ns)
{
    struct process_record *process = this_process.record;
    uint64_t age_ns = program_age_ns();
    /* The kernel's first perf event sleeps for some 10 ms, which would read as the program's sleep.
     * A rank's run starts later anyway. */
    if (!launcher_started_this_process())
        age_ns = excess_u64(age_ns, excess_u64(late_start_off_cpu_ns(), off_cpu_before_ns));
    uint64_t begun_ticks = excess_u64(clock_ticks(), clock_ns_to_ticks(age_ns));
    uint64_t earlier_ticks = excess_u64(process->run_start_ticks, begun_ticks);
    process->run_start_ticks -= earlier_ticks;
    first_start_ticks = process->run_start_ticks;
    late_start.cpu_ns = min_u64(age_ns, clock_read_ns(CLOCK_PROCESS_CPUTIME_ID));
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (thread->record->role != ROLE_MAIN)
            continue;
        thread->record->origin_ticks -= earlier_ticks;
        thread->record->ledger.ticks[THREAD_USEFUL] += earlier_ticks;
        off_cpu_add_earlier(&thread->record->ledger, earlier_ticks);
    }
}

struct late_start late_start_of_run(void)
{
    bool applies = phase_now() == PHASE_ENDED_STANDALONE &&
                   this_process.record->run_start_ticks == first_start_ticks;
    return applies ? late_start : (struct late_start){0};
}
