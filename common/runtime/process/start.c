/* Starting the profiler, and what it does as the process is loaded, forks and exits. */
#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/settings.h"
#include "common/base/surroundings.h"
#include "common/base/text.h"
#include "common/runtime/calls/calls.h"
#include "common/runtime/code/code_map.h"
#include "common/runtime/code/unloading.h"
#include "common/runtime/counters/counters.h"
#include "common/runtime/coverage/coverage.h"
#include "common/runtime/heap/heap.h"
#include "common/runtime/module.h"
#include "common/runtime/process/forwarding.h"
#include "common/runtime/process/provisional.h"
#include "common/runtime/process/recovery.h"
#include "common/runtime/process/shared.h"
#include "common/runtime/sampler/sampler.h"
#include "common/runtime/source.h"
#include "common/runtime/state_file.h"
#include "common/runtime/timing.h"
#include "common/runtime/window/attendant.h"
#include "common/runtime/window/window.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct process process = {.first_call = PTHREAD_ONCE_INIT};

static void read_command(char *command, size_t size)
{
    size_t length = text_read_file("/proc/self/cmdline", command, size);
    for (size_t index = 0; index + 1 < length; index++)
        if (!command[index])
            command[index] = ' ';
}

static void describe_process(struct process_record *record)
{
    text_copy(record->magic, sizeof record->magic, STATE_MAGIC);
    record->pid = getpid();
    record->ranks = 1;
    record->started_unix_s = time(NULL);
    record->peak_rss_bytes = UNKNOWN;
    gethostname(record->host, sizeof record->host - 1);
    read_command(record->command, sizeof record->command);
}

static void leave_to_parent(void)
{
    int program_errno = errno;
    process.phase = PHASE_OFF;
    /* Such a parent has no MPI or OpenMP to hand down, and its child may yet start one. */
    if (atomic_exchange(&process.is_provisional, false)) {
        process.first_call = (pthread_once_t)PTHREAD_ONCE_INIT;
        process.has_parents_records = true;
    }
    sampler_detach_child();
    counters_detach_child();
    threads_detach_child();
    window_detach_child();
    state_file_detach();
    unloading_forget();
    errno = program_errno;
}

static void forget_parents_records(void)
{
    process.has_parents_records = false;
    state_file_forget();
    threads_forget();
    sources_forget();
    modules_forget();
    code_map_forget();
}

/* With MPI there is nothing to do: a later exit handler may still call MPI_Finalize. */
static void handle_exit(void)
{
    if (process.phase != PHASE_RUNNING || process.uses_mpi)
        return;
    if (process.wants_exit_report || (process.is_provisional && provisional_end())) {
        process_report_without_mpi();
    } else {
        sampler_stop();
        state_file_remove();
    }
}

static struct {
    pid_t pid;
    uint64_t counter;
    uint64_t monotonic_ns;
} loaded;

/* The serial code before a program's first parallel region is part of its run. */
static void count_from_load(struct thread *thread)
{
    if (!thread || thread->record->role != ROLE_MAIN || loaded.pid != getpid())
        return;
    uint64_t loaded_ticks = clock_traits.uses_counter ? loaded.counter : loaded.monotonic_ns;
    uint64_t earlier_ticks = excess_u64(process.record->run_start_ticks, loaded_ticks);
    process.record->run_start_ticks -= earlier_ticks;
    thread->origin_ticks -= earlier_ticks;
    thread->record->origin_ticks -= earlier_ticks;
    thread->record->ledger.ticks[THREAD_USEFUL] += earlier_ticks;
}

static void handle_exit_without_finalize(int status, void *unused)
{
    (void)status, (void)unused;
    if (process.phase != PHASE_RUNNING)
        return;
    process_end_run();
    process.record->seen_ticks = clock_real_ticks();
    recovery_advise("exited without MPI_Finalize");
}

/* A handler that is registered this late runs after all other handlers and destructors. */
__attribute__((destructor)) static void await_last_chance_of_finalize(void)
{
    if (process.phase == PHASE_RUNNING && process.uses_mpi)
        on_exit(handle_exit_without_finalize, NULL);
}

/* The child of a fork inherits these. */
static bool register_handlers(void)
{
    static bool guards_fork;
    guards_fork = guards_fork || pthread_atfork(NULL, NULL, leave_to_parent) == 0;
    return guards_fork && atexit(handle_exit) == 0;
}

static void start(void)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    settings_load(environ);
    clock_start();
    struct clock_mark first_mark = clock_mark_now();
    timing_set_exact(setting_is(SETTING_TIMING, "exact"));
    destination_init(&process.destination);
    state_file_open(setting_value(SETTING_STATE_DIR));
    process.record =
        state_file_add_record(&(struct block *){NULL}, RECORD_PROCESS, sizeof *process.record, 0);

    if (process.record && recovery_open(process.record, &process.destination) &&
        register_handlers() && threads_open()) {
        describe_process(process.record);
        source_note("mpi", SOURCE_OFF, "no call that starts MPI was seen");
        source_note("openmp", SOURCE_UNAVAILABLE, "no OpenMP runtime started the profiler");
        calls_expect();
        coverage_expect();
        heap_start();
        counters_start();
        thread_attach(ROLE_APPLICATION);
        process.record->first_mark = first_mark;
        process.record->last_mark = clock_mark_now();
        process.record->run_start_ticks = clock_ticks();
        threads_begin_run(process.record->run_start_ticks, false);
        count_from_load(this_thread);
        process.record->real_start_ticks = process.record->run_start_ticks;
        window_open(process.record, &process.destination);
        process.phase = PHASE_RUNNING;
    } else {
        message_print("cannot start, for lack of memory; this process runs unprofiled.");
        state_file_remove();
    }
    surroundings_restore(&saved);
    if (process.phase != PHASE_RUNNING)
        return;
    attendant_open(process.record);
    sampler_start();
}

__attribute__((constructor)) static void handle_load(void)
{
    /* On both scales, as the clock is not chosen yet. */
    loaded.pid = getpid();
    loaded.counter = clock_counter();
    loaded.monotonic_ns = clock_read_ns(CLOCK_MONOTONIC);

    int program_errno = errno;
    forwarding_arrange();
    /* The constructor of one of the program's libraries may have made the first call already. */
    if (provisional_is_wanted() && !process.wants_exit_report && !process.uses_mpi) {
        if (!process.record)
            start();
        process.is_provisional = process.phase == PHASE_RUNNING;
    }
    if (process.is_provisional) {
        provisional_begin(state_file_path());
        /* A rank's prefix may depend on what MPI has yet to say. */
        if (!launcher_started_this_process())
            destination_check(&process.destination);
    } else if (process.wants_exit_report || process.uses_mpi) {
        provisional_cancel();
    }
    errno = program_errno;
}

static void handle_first_call(void)
{
    if (process.has_parents_records)
        forget_parents_records();
    /* Registered again, the exit handler runs before those of the runtimes that are now loaded. */
    if (process.is_provisional)
        register_handlers();
    else
        start();
}

bool process_start(void)
{
    pthread_once(&process.first_call, handle_first_call);
    return process_is_recording();
}

bool process_is_recording(void)
{
    return process.phase == PHASE_RUNNING;
}

struct clock_mark process_first_mark(void)
{
    return process.record->first_mark;
}
