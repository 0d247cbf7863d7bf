/* mpiprof status: shows where the ranks of each job are, and where their time has gone so far. */
#include "cli/commands.h"
#include "cli/snapshots/schedule.h"
#include "cli/states/recovered.h"
#include "cli/states/search.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "report/base/rank_list.h"
#include "report/findings/findings.h"
#include "report/render/text.h"
#include "report/symbols/locate.h"
#include "report/tables/subjects.h"
#include "report/text/sections.h"

#include <stdlib.h>
#include <unistd.h>

#define CLEAR_SCREEN "\033[H\033[2J"

enum { STATUS_LINES = 20, WATCH_LOCAL_S = 2, WATCH_POLLS = 4 };

static void write_ranks(struct page *page, const char *remark, struct rank_list *ranks)
{
    if (ranks->count)
        page_paragraph(page, "", "%s: %s.", remark, rank_list_phrase(ranks).text);
}

static void write_last_events(struct page *page, const struct analysis *analysis)
{
    struct report_tables tables = {.analysis = analysis};
    trace_tables(&tables, analysis);
    const struct report_table *table = tables_find(&tables, "last_events");
    if (table)
        text_table_write(page, table);
    tables_release(&tables);
}

static void write_job(struct page *page, const struct found_job *job,
                      const struct analysis *analysis)
{
    const struct job_summary *summary = &analysis->job;
    struct rank_list ended = {0}, elsewhere = {0}, stopped = {0}, silent = {0};
    for (const struct found_state *state = job->states; state < job->states + job->count; state++) {
        if (state->status == PROCESS_STATUS_UNKNOWN)
            rank_list_add(&elsewhere, state->rank);
        else if (state_is_silent(state))
            rank_list_add(&silent, state->rank);
        else if (state->status == PROCESS_STATUS_ENDED && job->running)
            rank_list_add(&ended, state->rank);
        if (state->is_stopped)
            rank_list_add(&stopped, state->rank);
    }
    page_paragraph(page, "", "Job %d, %s, %s %s: %s", (int)job->states->pid,
                   phrase_count_of(summary->row->ranks, "rank").text,
                   job->running   ? "running for"
                   : job->unknown ? "last seen after"
                                  : "died after",
                   phrase_time(summary->run_ns).text, phrase_text(summary->command).text);
    if (job->states->batch_job[0])
        page_paragraph(page, "", "In batch job %s, on %s.",
                       phrase_text(job->states->batch_job).text,
                       phrase_count_of(summary->hosts, "host").text);
    write_ranks(page, "On hosts that do not answer, and shown as of their last snapshots", &silent);
    write_ranks(page, "Ended already", &ended);
    write_ranks(page, "On other hosts, and shown as last seen", &elsewhere);
    if (summary->missing_count)
        page_paragraph(page, "", "With no state file here: %s.",
                       rank_ranges_phrase(summary->missing, summary->missing_count).text);
    write_ranks(page, "With the profile stopped, so that MPI calls are not seen", &stopped);
    text_hang(page, analysis, STATUS_LINES);
    write_last_events(page, analysis);
    if (summary->time.measured_ns > 0) {
        page_heading(page, "So far");
        text_time_and_findings(page, analysis);
    }
    if (!job->running && !job->unknown)
        fputs("\n`mpiprof recover` writes its report, and `mpiprof clean` discards it.\n",
              page->stream);
}

static bool show_job(struct page *page, const struct found_job *job)
{
    struct recovered recovered;
    struct analysis analysis;
    bool shown = recovered_read(&recovered, job);
    if (shown) {
        symbols_locate(&recovered.profile);
        shown = !recovered.profile.out_of_memory &&
                analysis_build_with_findings(&analysis, &recovered.profile);
        if (!shown)
            message_print("there is too little memory to show job %d.", (int)job->states->pid);
    }
    if (shown) {
        write_job(page, job, &analysis);
        analysis_release(&analysis);
    }
    profile_release(&recovered.profile);
    return shown;
}

static bool show_jobs(const struct state_scan *scan, bool all_rows)
{
    struct page page = page_open(
        stdout, (struct text_options){.for_terminal = isatty(STDOUT_FILENO), .all_rows = all_rows});
    bool shown = scan->job_count > 0 || !scan->refused;
    if (scan->job_count == 0 && shown)
        puts("No profiled job is running here, and none has left state files.");
    for (size_t index = 0; index < scan->job_count; index++) {
        fputs(index ? "\n\n" : "", stdout);
        shown &= show_job(&page, &scan->jobs[index]);
    }
    page_close(&page);
    return shown;
}

static bool any_is_running(const struct state_scan *scan)
{
    for (size_t index = 0; index < scan->job_count; index++)
        if (scan->jobs[index].running)
            return true;
    return false;
}

/* Shows what was found, and goes on for as long as any of it runs. */
static bool watch(struct state_scan *scan, char **words, const char *chosen, bool all_rows)
{
    for (bool is_first = true;; is_first = false) {
        if (isatty(STDOUT_FILENO))
            fputs(CLEAR_SCREEN, stdout);
        else if (!is_first)
            fputs("\n\n", stdout);
        bool shown = show_jobs(scan, all_rows);
        if (fflush(stdout) != 0 || !any_is_running(scan))
            return shown;
        /* Every look has each of the job's hosts write. */
        struct timespec pause = clock_timespec(
            scan->folder_count ? WATCH_POLLS * schedule_poll_ns(scan->jobs->states->ranks)
                               : SECONDS_NS(WATCH_LOCAL_S));
        nanosleep(&pause, NULL);
        scan_release(scan);
        *scan = (struct state_scan){.is_quiet = true};
        if (!jobs_find(scan, words, chosen) || scan->job_count == 0) {
            puts("\nThe job has ended.");
            return true;
        }
    }
}

int command_status(int argc, char **argv)
{
    const char *chosen = NULL;
    bool all_rows = false, watches = false;
    const struct usage usage = {
        "Usage: mpiprof status [JOB...] [--job NUMBER] [--all] [--watch]\n\n"
        "Shows where each rank of a job is, its call stack and whom it waits for, and the job's\n"
        "time and findings so far. The job is not disturbed.\n\n" JOB_OPERAND_HELP,
        {
            {"job", "NUMBER", JOB_OPTION_HELP, .text = &chosen},
            {"all", NULL, "Cut no list.", .flag = &all_rows},
            {"watch", NULL, "Show it again every few seconds, until the job ends.",
             .flag = &watches},
        },
        "  mpiprof status\n"
        "  mpiprof status results/job --all\n"
        "  mpiprof status 1234567 --watch",
    };
    struct state_scan scan = {0};
    char **words = usage_read_options(&usage, argc, argv).words;
    bool shown = jobs_find(&scan, words, chosen) &&
                 (watches ? watch(&scan, words, chosen, all_rows) : show_jobs(&scan, all_rows));
    scan_release(&scan);
    return shown ? usage_finish_printing() : EXIT_FAILURE;
}
