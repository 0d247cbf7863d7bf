#include "cli/supervisor/rescue.h"

#include "cli/states/recovered.h"
#include "cli/states/search.h"
#include "cli/supervisor/no_report.h"
#include "common/base/run_log.h"
#include "common/base/run_marker.h"
#include "common/base/settings.h"
#include "common/base/state_folder.h"
#include "common/base/text.h"
#include "common/core/output/amend.h"
#include "report/base/same_file.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MS(count) ((count)*UINT64_C(1000000))

/* Scans are 1% of the run so far apart, within these bounds. That dates a process's death. */
enum { SCANS_PER_RUN = 100, LEAST_GAP_MS = 50, MOST_GAP_MS = 5000 };
/* How long the ranks of a job may outlive the command: if it is known to be dying, and if not. */
enum { DYING_TIME_MS = 5000, GRACE_MS = 500 };
enum { BRIEF_LIFE_MS = 500 };

static struct {
    pid_t supervisor, command;
    bool is_launcher;
    uint64_t run_started_unix_ns;
    uint64_t start_ns, start_unix_ns; /* of this run, which may lie inside another */
    uint64_t next_scan_ns;
    uint64_t early_report_ns; /* UINT64_MAX if none is due */
} run;

void rescue_prepare(bool is_launcher)
{
    run.is_launcher = is_launcher;
    char host[HOST_NAME_MAX + 1] = "", name[HOST_NAME_MAX + 32] = "";
    gethostname(host, HOST_NAME_MAX);
    run.supervisor = getpid();
    text_append(name, sizeof name, "%d@%s", (int)run.supervisor, host);
    setenv(setting_table[SETTING_SUPERVISOR].variable, name, true);
    run.run_started_unix_ns = setting_number(SETTING_RUN_STARTED);
    run.start_unix_ns = clock_read_ns(CLOCK_REALTIME);
    run.start_ns = clock_read_ns(CLOCK_MONOTONIC);
    run.next_scan_ns = run.start_ns + MS(LEAST_GAP_MS);
    uint64_t after_s = min_u64(setting_number(SETTING_REPORT_AFTER), INT32_MAX);
    run.early_report_ns = after_s ? run.start_ns + after_s * NS_PER_S : UINT64_MAX;
    clock_start();
    /* If this run is inside another, that one is to say nothing about a missing report. */
    run_log_note(RUN_ANSWERED);
    run_log_create();
}

void rescue_set_command(pid_t command)
{
    run.command = command;
}

static bool is_of_this_run(const struct found_state *state)
{
    return state->is_ours && state->supervisor == run.supervisor &&
           state->run_started_unix_ns == run.run_started_unix_ns;
}

/* A sleeping process does not update its own file, so the supervisor notes that it is alive. */
static void mark_if_running(const struct found_state *state, uint64_t now_ticks)
{
    int file = state->status == PROCESS_STATUS_RUNNING && state->has_file
                   ? open(state->path, O_WRONLY | O_NOFOLLOW)
                   : -1;
    if (file < 0)
        return;
    off_t offset = offsetof(struct block, records) + offsetof(struct process_record, seen_ticks);
    (void)!pwrite(file, &now_ticks, sizeof now_ticks, offset);
    close(file);
}

/* A script or a launcher's option may have given the job a folder of its own. */
static void add_logged_folder(struct state_scan *scan)
{
    struct run_log log;
    char usual[PATH_MAX];
    if (!run_log_read(&log) || !log.state.path[0])
        return;
    const char *folder = dirname(log.state.path);
    state_folder_find(setting_value(SETTING_STATE_DIR), usual);
    if (!are_one_file(folder, usual))
        scan_add(scan, folder);
}

static struct state_scan scan_run(void)
{
    uint64_t now_ticks = clock_ticks();
    struct state_scan scan = {.is_quiet = true, .is_wanted = is_of_this_run};
    scan_add(&scan, "");
    add_logged_folder(&scan);
    jobs_group(&scan);
    for (size_t index = 0; index < scan.state_count; index++)
        mark_if_running(&scan.states[index], now_ticks);
    return scan;
}

/* Only now, and not at every scan, is the shared file system asked. */
static void add_other_hosts(struct state_scan *scan)
{
    struct run_log log;
    if (scan->job_count == 0 && !(run_log_read(&log) && log.events[RUN_ANSWERED]))
        scan_add_supervised(scan, run.supervisor, run.run_started_unix_ns);
    jobs_group_with_snapshots(scan);
}

uint64_t rescue_poll(void)
{
    uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC);
    if (now_ns >= min_u64(run.next_scan_ns, run.early_report_ns)) {
        struct state_scan scan = scan_run();
        if (now_ns >= run.early_report_ns)
            add_other_hosts(&scan);
        for (size_t index = 0; now_ns >= run.early_report_ns && index < scan.job_count; index++)
            if (scan.jobs[index].running)
                recovered_report(&scan.jobs[index], NULL);
        scan_release(&scan);
        if (now_ns >= run.early_report_ns)
            run.early_report_ns = UINT64_MAX;
        uint64_t gap_ns = (now_ns - run.start_ns) / SCANS_PER_RUN;
        run.next_scan_ns = now_ns + min_u64(max_u64(gap_ns, MS(LEAST_GAP_MS)), MS(MOST_GAP_MS));
    }
    return min_u64(run.next_scan_ns, run.early_report_ns) - now_ns;
}

struct thread_facts {
    bool none_sampled; /* as when a wrapper execs a program that the preload cannot reach */
    bool has_aborted;
    uint64_t lived_ns;
};

static struct thread_facts read_threads(const struct found_state *state)
{
    struct thread_facts facts = {0};
    struct state_image image;
    if (state_load(state, MOST_STATE_BYTES, &image))
        return facts;
    facts.none_sampled = true;
    const struct process_record *process = image.process;
    facts.lived_ns = (uint64_t)clock_ticks_to_ns(
        excess_u64(state_image_seen_ticks(&image), process->first_mark.ticks), process->first_mark,
        process->last_mark);
    FOR_EACH_RECORD (thread_record, thread, &image, RECORD_THREAD) {
        facts.none_sampled &= thread->seen_ticks == 0;
        facts.has_aborted |= strcmp(thread->last_call.label.name, "MPI_Abort") == 0;
    }
    state_image_release(&image);
    return facts;
}

struct ending {
    bool has_failed, was_killed;
};

/* A launcher may exit, even with success, before the ranks that it kills have gone. A script that
 * succeeds may also have left a job in the background. */
static bool is_dying(const struct found_job *job, struct ending ending)
{
    if (ending.has_failed || (run.is_launcher && job->states->ranks > 1))
        return true;
    for (const struct found_state *state = job->states; state < job->states + job->count; state++)
        if ((state->status == PROCESS_STATUS_ENDED && !state->has_finished) ||
            read_threads(state).has_aborted)
            return true;
    return false;
}

static bool is_worth_waiting(const struct state_scan *scan, struct ending ending,
                             uint64_t waited_ns)
{
    for (const struct found_job *job = scan->jobs; job < scan->jobs + scan->job_count; job++)
        if (job->running && ((job->states->job[0] && waited_ns < MS(GRACE_MS)) ||
                             (waited_ns < MS(DYING_TIME_MS) && is_dying(job, ending))))
            return true;
    return false;
}

static struct state_scan await_ranks(struct ending ending)
{
    uint64_t ended_ns = clock_read_ns(CLOCK_MONOTONIC);
    for (;; nanosleep(&(struct timespec){.tv_nsec = MS(LEAST_GAP_MS)}, NULL)) {
        struct state_scan scan = scan_run();
        if (!is_worth_waiting(&scan, ending, clock_read_ns(CLOCK_MONOTONIC) - ended_ns))
            add_other_hosts(&scan);
        if (!is_worth_waiting(&scan, ending, clock_read_ns(CLOCK_MONOTONIC) - ended_ns))
            return scan;
        scan_release(&scan);
    }
}

/* As when the program refuses its arguments, and the launcher then ends the other ranks. */
static bool died_at_once_before_mpi(const struct found_job *job)
{
    for (const struct found_state *state = job->states; state < job->states + job->count; state++)
        if (!state->is_before_mpi || state->status != PROCESS_STATUS_ENDED ||
            read_threads(state).lived_ns >= MS(BRIEF_LIFE_MS))
            return false;
    return true;
}

static void add_launchers_end(void)
{
    uint64_t now_ns = clock_read_ns(CLOCK_BOOTTIME);
    struct run_log log;
    if (run_log_read(&log))
        amend_report(&log.report,
                     &(struct command_end){log.launched_boot_ns, now_ns, true, run_log_read_end});
}

static void rescue(struct ending ending)
{
    add_launchers_end();
    struct state_scan scan = await_ranks(ending);
    bool has_answered = false, is_running = false;
    /* The oldest first, as they would have been written. */
    for (size_t index = scan.job_count; index-- > 0;) {
        const struct found_job *job = &scan.jobs[index];
        if (job->states->is_run_command && !ending.was_killed &&
            read_threads(job->states).none_sampled) {
            run_log_retract(RUN_SAMPLING);
            state_remove(job->states);
        } else if (!job->states->is_run_command && died_at_once_before_mpi(job)) {
            job_remove_files(job);
        } else if (!job->running || is_dying(job, ending)) {
            recovered_report(job, NULL);
            has_answered = true;
        } else {
            is_running = true;
        }
    }
    if (!has_answered)
        no_report_explain(run.start_unix_ns, is_running);
    jobs_remove_launcher_files(&scan);
    scan_release(&scan);
    run_marker_remove(run.command);
}

void rescue_after_exit(int status)
{
    rescue((struct ending){.has_failed = status != 0});
}

void rescue_after_signal(void)
{
    rescue((struct ending){.has_failed = true, .was_killed = true});
}
