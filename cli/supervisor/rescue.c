#include "cli/supervisor/rescue.h"

#include "cli/states/recovered.h"
#include "common/base/run_marker.h"
#include "common/base/settings.h"
#include "common/base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define MS(count) ((count)*UINT64_C(1000000))

/* A process's death is then known to within 1% of the run, between these bounds. */
enum { LOOKS_PER_RUN = 100, LEAST_GAP_MS = 50, MOST_GAP_MS = 5000 };
enum { DYING_TIME_MS = 5000 };

static struct {
    pid_t supervisor, command;
    uint64_t run_started_unix_ns;
    uint64_t start_ns;
    uint64_t next_look_ns;
    uint64_t early_report_ns; /* UINT64_MAX if none is due */
} run;

void rescue_prepare(void)
{
    char host[HOST_NAME_MAX + 1] = "", name[HOST_NAME_MAX + 32] = "";
    gethostname(host, HOST_NAME_MAX);
    run.supervisor = getpid();
    text_append(name, sizeof name, "%d@%s", (int)run.supervisor, host);
    setenv(setting_table[SETTING_SUPERVISOR].variable, name, true);
    run.run_started_unix_ns = setting_number(SETTING_RUN_STARTED);
    run.start_ns = clock_read_ns(CLOCK_MONOTONIC);
    run.next_look_ns = run.start_ns + MS(LEAST_GAP_MS);
    uint64_t after_s = min_u64(setting_number(SETTING_REPORT_AFTER), INT32_MAX);
    run.early_report_ns = after_s ? run.start_ns + after_s * NS_PER_S : UINT64_MAX;
    clock_start();
}

void rescue_watch(pid_t command)
{
    run.command = command;
}

static bool is_of_this_run(const struct found_state *state)
{
    return state->is_ours && state->supervisor == run.supervisor &&
           state->run_started_unix_ns == run.run_started_unix_ns;
}

/* A process that sleeps leaves no sign of life of its own. */
static bool mark_if_running(const struct found_state *state, uint64_t now_ticks)
{
    int file = state->status == LIFE_RUNNING ? open(state->path, O_WRONLY | O_NOFOLLOW) : -1;
    if (file < 0)
        return false;
    off_t offset = offsetof(struct block, records) + offsetof(struct process_record, seen_ticks);
    bool marked = pwrite(file, &now_ticks, sizeof now_ticks, offset) > 0;
    close(file);
    return marked;
}

static struct survey look(size_t *running)
{
    uint64_t now_ticks = clock_ticks();
    struct survey survey = {.is_quiet = true};
    survey_add(&survey, "");
    survey_keep(&survey, is_of_this_run);
    survey_find_jobs(&survey);
    *running = 0;
    for (size_t index = 0; index < survey.state_count; index++)
        *running += mark_if_running(&survey.states[index], now_ticks);
    return survey;
}

uint64_t rescue_keep_watch(void)
{
    uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC);
    if (now_ns >= min_u64(run.next_look_ns, run.early_report_ns)) {
        struct survey survey = look(&(size_t){0});
        for (size_t index = 0; now_ns >= run.early_report_ns && index < survey.job_count; index++)
            if (survey.jobs[index].running)
                recovered_report(&survey.jobs[index], NULL);
        survey_release(&survey);
        if (now_ns >= run.early_report_ns)
            run.early_report_ns = UINT64_MAX;
        uint64_t gap_ns = (now_ns - run.start_ns) / LOOKS_PER_RUN;
        run.next_look_ns = now_ns + min_u64(max_u64(gap_ns, MS(LEAST_GAP_MS)), MS(MOST_GAP_MS));
    }
    return min_u64(run.next_look_ns, run.early_report_ns) - now_ns;
}

/* A wrapper leaves such a state when it execs a program that the preload cannot reach. */
static bool was_never_sampled(const struct found_state *state)
{
    struct state_image image;
    if (state_load(state->path, MOST_STATE_BYTES, &image))
        return false;
    bool sampled = false;
    FOR_EACH_RECORD (thread_record, thread, &image, RECORD_THREAD)
        sampled |= thread->seen_ticks != 0;
    state_image_release(&image);
    return !sampled;
}

static void rescue(uint64_t patience_ns, bool was_killed)
{
    uint64_t deadline_ns = clock_read_ns(CLOCK_MONOTONIC) + patience_ns;
    size_t running;
    struct survey survey = look(&running);
    while (running && clock_read_ns(CLOCK_MONOTONIC) < deadline_ns) {
        nanosleep(&(struct timespec){.tv_nsec = MS(LEAST_GAP_MS)}, NULL);
        survey_release(&survey);
        survey = look(&running);
    }
    bool has_report = false;
    /* The oldest first, as they would have been written. */
    for (size_t index = survey.job_count; index-- > 0;) {
        const struct found_job *job = &survey.jobs[index];
        if (job->states->is_provisional && !was_killed && was_never_sampled(job->states)) {
            state_remove(job->states);
        } else if (!job->running || patience_ns) {
            recovered_report(job, NULL);
            has_report = true;
        }
    }
    survey_remove_launchers(&survey);
    survey_release(&survey);
    if (run_marker_remove(run.command) && !has_report)
        run_marker_explain_script();
}

void rescue_after_exit(int status)
{
    rescue(status ? MS(DYING_TIME_MS) : 0, false);
}

void rescue_after_signal(void)
{
    rescue(MS(DYING_TIME_MS), true);
}
