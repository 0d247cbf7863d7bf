/* Starting the profiler, and what it does as the process is loaded, forks and exits. */
#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/code/code_map.h"
#include "common/core/code/unloading.h"
#include "common/core/control/control_thread.h"
#include "common/core/module.h"
#include "common/core/process.h"
#include "common/core/process/forwarding.h"
#include "common/core/process/late_start.h"
#include "common/core/process/listed_sources.h"
#include "common/core/process/own_rank.h"
#include "common/core/process/recovery.h"
#include "common/core/process/run.h"
#include "common/core/process/run_command.h"
#include "common/core/process/shutdown.h"
#include "common/core/process/snapshots.h"
#include "common/core/process/startup.h"
#include "common/core/process/this_process.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/core/thread.h"
#include "common/core/timing.h"
#include "common/profile/registry.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Holds other threads back until the start is complete. */
static pthread_once_t first_call = PTHREAD_ONCE_INIT;

/* It was started ahead of the program's first call, which has yet to come. */
static bool is_ahead_of_program;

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
    is_ahead_of_program = false;
    CALL_SOURCES(fork_child, ());
    threads_detach_child();
    control_detach_child();
    state_file_detach();
    unloading_forget();
    errno = program_errno;
}

static void forget_parents_records(void)
{
    state_file_forget();
    threads_forget();
    source_statuses_forget();
    modules_forget();
    code_map_forget();
}

static void report_without_mpi(void *unused)
{
    (void)unused;
    struct profile profile;
    profile_init(&profile);
    process_end_run();
    process_take_profile(&profile);
    bool written = process_write_report(&profile);
    if (written)
        process_save_beside(process_report_stem());
    process_finish(written);
    profile_release(&profile);
}

static void give_up(const void *unused)
{
    (void)unused;
    CALL_SOURCES(end_run, ());
    CALL_SOURCES(discard, ());
    state_file_remove();
}

/* With MPI there is nothing to do: a later exit handler may still call MPI_Finalize. */
static void handle_exit(int status, void *unused)
{
    (void)unused;
    this_process.destination.exit_status = status & 0xff;
    enum phase phase = phase_now();
    if (phase == PHASE_STANDALONE || (phase == PHASE_RUN_COMMAND && run_command_end()))
        alternate_stack_run(report_without_mpi, NULL);
    else
        run_on_event(EVENT_GIVE_UP, give_up, NULL);
}

static void handle_exit_of_rank(int status, void *unused)
{
    (void)status, (void)unused;
    if (phase_now() == PHASE_ENDED_MPI)
        shutdown_exit();
    if (!process_is_recording())
        return;
    process_end_run();
    this_process.record->seen_ticks = clock_real_ticks();
    recovery_advise("exited without MPI_Finalize");
}

/* A handler that is registered this late runs after all other handlers and destructors. */
__attribute__((destructor)) static void await_last_chance_of_finalize(void)
{
    if (phase_is_of_rank(phase_now()))
        on_exit(handle_exit_of_rank, NULL);
}

static bool watch_exit(void)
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
    uint64_t off_cpu_ns = late_start_off_cpu_ns();
    settings_load(environ);
    clock_start();
    struct clock_mark first_mark = clock_mark_now();
    timing_is_exact = setting_is(SETTING_TIMING, "exact");
    destination_init(&this_process.destination);
    state_file_open(setting_value(SETTING_STATE_DIR));
    if (is_ahead_of_program)
        state_file_hide();
    this_process.record = state_file_add_single(RECORD_PROCESS, sizeof *this_process.record);
    if (!this_process.record || !recovery_open() || !watch_forks() || !watch_exit() ||
        !threads_open())
        return false;

    describe_process(this_process.record);
    thread_attach(ROLE_APPLICATION);
    listed_sources_register();
    CALL_SOURCES_REVERSED(open, ());
    this_process.record->first_mark = first_mark;
    startup_open();
    this_process.record->last_mark = clock_mark_now();
    this_process.record->run_start_ticks = clock_ticks();
    threads_begin_run(this_process.record->run_start_ticks);
    late_start_count(off_cpu_ns);
    this_process.record->real_start_ticks = this_process.record->run_start_ticks;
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
    if (opened)
        control_thread_open();
}

__attribute__((constructor)) static void handle_load(void)
{
    /* The loader runs this again for a plug-in that is loaded after the destructors. */
    static bool is_loaded;
    if (is_loaded)
        return;
    is_loaded = true;
    int program_errno = errno;
    late_start_note_load();
    if (phase_now() == PHASE_UNSTARTED)
        settings_silence_if_for_log();
    forwarding_arrange();
    if (run_command_is_this_process() && process_start() && phase_advance(EVENT_IS_COMMAND)) {
        run_command_begin(state_file_path());
        /* A rank's prefix may depend on what MPI has yet to say. */
        if (!launcher_started_this_process())
            destination_check(&this_process.destination);
    } else if (phase_now() == PHASE_STANDALONE || phase_is_of_rank(phase_now())) {
        /* The constructor of one of the program's libraries has made the first call already. */
        run_command_cancel_report();
    }
    errno = program_errno;
}

static void start_on_alternate_stack(void)
{
    alternate_stack_run(start, NULL);
}

bool process_start(void)
{
    pthread_once(&first_call, start_on_alternate_stack);
    return process_is_recording();
}

static bool start_ahead_of_program(void)
{
    is_ahead_of_program |= phase_now() == PHASE_UNSTARTED;
    if (!process_start())
        return false;
    is_ahead_of_program |= phase_advance(EVENT_AWAITS_MPI);
    return true;
}

static void await_mpi(void *argument)
{
    bool is_linked = *(enum mpi_prospect *)argument == MPI_IS_LINKED;
    bool is_launched = launcher_started_this_process();
    bool is_inherited = is_launched && own_rank_is_inherited();
    if ((!is_linked && (!is_launched || is_inherited)) || !start_ahead_of_program())
        return;
    /* Only then is anyone going to ask what became of it. */
    if (!is_inherited && (is_launched || setting_value(SETTING_SUPERVISOR)[0]))
        state_file_reveal();
    int rank = 0, ranks = 1;
    if (!is_inherited && (!is_launched || launcher_rank(&rank, &ranks))) {
        this_process.record->startup.expected_rank = rank;
        this_process.record->startup.expected_ranks = ranks;
    }
}

void process_await_mpi(enum mpi_prospect prospect)
{
    if (prospect == MPI_IS_LINKED || launcher_started_this_process())
        alternate_stack_run(await_mpi, &prospect);
}

void process_await_openmp(void)
{
    start_ahead_of_program();
}

void process_await_no_mpi(void)
{
    if (process_is_recording())
        this_process.record->startup.expected_ranks = 0;
}

/* Until its first call, a program may still change its folder, or say where the report goes. */
static void catch_up_with_program(void)
{
    if (!is_ahead_of_program)
        return;
    is_ahead_of_program = false;
    settings_load_quietly(environ);
    destination_init(&this_process.destination);
    recovery_save_destination();
}

static void become_standalone(const void *unused)
{
    (void)unused;
    catch_up_with_program();
    /* Again, so as to come before the exit handlers of the libraries that have started since. */
    watch_exit();
    destination_check(&this_process.destination);
    run_expect_report(false);
    snapshots_start_later();
}

void process_report_at_exit(void)
{
    process_start();
    run_on_event(EVENT_WANTS_REPORT, become_standalone, NULL);
}

void process_control(enum control_command command)
{
    process_report_at_exit();
    control_apply(command);
}

static void become_rank(const void *unused)
{
    (void)unused;
    catch_up_with_program();
    int rank, ranks;
    bool knows_job = launcher_rank(&rank, &ranks);
    if (knows_job) {
        this_process.record->ranks = this_process.destination.ranks = ranks;
        this_process.record->rank = rank;
    }
    this_process.record->startup.expected_ranks = 0;
    run_expect_report(knows_job);
    startup_enter_init();
}

void process_expect_mpi(void)
{
    process_start();
    run_on_event(EVENT_ENTERS_MPI_INIT, become_rank, NULL);
}
