/* Starting the profiler, and what it does as the process is loaded, forks and exits. */
#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/code/code_map.h"
#include "common/core/code/unloading.h"
#include "common/core/module.h"
#include "common/core/process/forwarding.h"
#include "common/core/process/lead_in.h"
#include "common/core/process/provisional.h"
#include "common/core/process/recovery.h"
#include "common/core/process/shared.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/core/timing.h"
#include "common/core/window/control_thread.h"
#include "common/core/window/window.h"
#include "common/sources/calls/calls.h"
#include "common/sources/counters/counters.h"
#include "common/sources/coverage/coverage.h"
#include "common/sources/heap/heap.h"
#include "common/sources/samples/sampler.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct process process;

/* Holds other threads back until the start is complete. */
static pthread_once_t first_call = PTHREAD_ONCE_INIT;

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
    if (!phase_advance(EVENT_FORK))
        return;
    int program_errno = errno;
    if (phase_now() == PHASE_FORKED)
        first_call = (pthread_once_t)PTHREAD_ONCE_INIT;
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
    state_file_forget();
    threads_forget();
    sources_forget();
    modules_forget();
    code_map_forget();
}

/* With MPI there is nothing to do: a later exit handler may still call MPI_Finalize. */
static void handle_exit(int status, void *unused)
{
    (void)unused;
    process.destination.exit_status = status & 0xff;
    enum phase phase = phase_now();
    if (phase == PHASE_STANDALONE || (phase == PHASE_PROVISIONAL && provisional_end())) {
        process_report_without_mpi();
    } else if (phase_advance(EVENT_GIVE_UP)) {
        sampler_stop();
        state_file_remove();
    }
}

static void handle_exit_without_finalize(int status, void *unused)
{
    (void)status, (void)unused;
    if (!process_is_recording())
        return;
    process_end_run();
    process.record->seen_ticks = clock_real_ticks();
    recovery_advise("exited without MPI_Finalize");
}

/* A handler that is registered this late runs after all other handlers and destructors. */
__attribute__((destructor)) static void await_last_chance_of_finalize(void)
{
    if (process_is_recording() && phase_is_of_rank(phase_now()))
        on_exit(handle_exit_without_finalize, NULL);
}

bool process_watch_exit(void)
{
    return on_exit(handle_exit, NULL) == 0;
}

/* The child of a fork inherits the handler. */
static bool watch_forks(void)
{
    static bool is_watching;
    is_watching = is_watching || pthread_atfork(NULL, NULL, leave_to_parent) == 0;
    return is_watching;
}

static bool open_records(void)
{
    settings_load(environ);
    clock_start();
    struct clock_mark first_mark = clock_mark_now();
    timing_set_exact(setting_is(SETTING_TIMING, "exact"));
    destination_init(&process.destination);
    state_file_open(setting_value(SETTING_STATE_DIR));
    process.record =
        state_file_add_record(&(struct block *){NULL}, RECORD_PROCESS, sizeof *process.record, 0);
    if (!process.record || !recovery_open(process.record, &process.destination) || !watch_forks() ||
        !process_watch_exit() || !threads_open())
        return false;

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
    lead_in_count(process.record);
    process.record->real_start_ticks = process.record->run_start_ticks;
    window_open(process.record, &process.destination);
    return true;
}

static void start(void *unused)
{
    (void)unused;
    bool has_parents_records = phase_now() == PHASE_FORKED;
    if (!phase_advance(EVENT_START))
        return;
    if (has_parents_records)
        forget_parents_records();
    bool opened = open_records();
    if (!opened) {
        message_print("cannot start, for lack of memory; this process runs unprofiled.");
        state_file_remove();
    }
    phase_advance(opened ? EVENT_STARTED : EVENT_GIVE_UP);
    if (!opened)
        return;
    control_thread_open(process.record);
    sampler_start();
}

__attribute__((constructor)) static void handle_load(void)
{
    /* The loader runs this again for a plug-in that is loaded after the destructors. */
    static bool is_loaded;
    if (is_loaded)
        return;
    is_loaded = true;
    int program_errno = errno;
    lead_in_note_load();
    forwarding_arrange();
    if (provisional_is_wanted() && process_start() && phase_advance(EVENT_IS_COMMAND)) {
        provisional_begin(state_file_path());
        /* A rank's prefix may depend on what MPI has yet to say. */
        if (!launcher_started_this_process())
            destination_check(&process.destination);
    } else if (phase_now() == PHASE_STANDALONE || phase_is_of_rank(phase_now())) {
        /* The constructor of one of the program's libraries has made the first call already. */
        provisional_cancel();
    }
    errno = program_errno;
}

static void start_aside(void)
{
    alternate_stack_run(start, NULL);
}

bool process_start(void)
{
    pthread_once(&first_call, start_aside);
    return process_is_recording();
}

bool process_is_recording(void)
{
    return phase_is_recording(phase_now());
}

struct clock_mark process_first_mark(void)
{
    return process.record->first_mark;
}
