/* mpiprof status: shows where the ranks of each job are, from their state files. */
#include "cli/commands.h"
#include "cli/states/recovered.h"
#include "cli/states/request.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "report/findings/findings.h"
#include "report/symbols/locate.h"
#include "report/text/rank_list.h"
#include "report/text/sections.h"

#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

enum { STATUS_LINES = 20 };

static int print_help(void)
{
    puts("Usage: mpiprof status [STATE_DIR...] [--job NUMBER] [--all]\n\n"
         "Shows where each rank of this host's jobs is, for how long, and whom it waits for.\n"
         "The jobs are not disturbed.\n\n"
         "Options:");
    usage_print_option("--job NUMBER", JOB_OPTION_HELP);
    usage_print_option("--all", "Cut no list.");
    puts("\nExamples:\n"
         "  mpiprof status\n"
         "  ssh node7 mpiprof status --all");
    return usage_finish_printing();
}

static void write_ranks_with(struct page *page, const struct found_job *job,
                             enum process_status status, const char *remark)
{
    struct rank_list list = {0};
    for (size_t index = 0; index < job->count; index++)
        if (job->states[index].status == status)
            rank_list_add(&list, job->states[index].rank);
    if (list.count)
        page_paragraph(page, "", "%s: %s.", remark, rank_list_phrase(&list).text);
}

static void write_stopped_ranks(struct page *page, const struct found_job *job)
{
    struct rank_list list = {0};
    for (size_t index = 0; index < job->count; index++)
        if (job->states[index].is_stopped)
            rank_list_add(&list, job->states[index].rank);
    if (list.count)
        page_paragraph(page, "", "With the profile stopped, so that MPI calls are not seen: %s.",
                       rank_list_phrase(&list).text);
}

static void write_job(struct page *page, const struct found_job *job,
                      const struct analysis *analysis)
{
    const struct job_summary *summary = &analysis->job;
    page_paragraph(page, "", "Job %d, %s, %s %s: %s", (int)job->states->pid,
                   phrase_count_of(summary->row->ranks, "rank").text,
                   job->running   ? "running for"
                   : job->unknown ? "last seen after"
                                  : "died after",
                   phrase_time(summary->run_ns).text, phrase_text(summary->command).text);
    if (job->running)
        write_ranks_with(page, job, PROCESS_STATUS_ENDED, "Ended already");
    write_ranks_with(page, job, PROCESS_STATUS_UNKNOWN, "On other hosts, and shown as last seen");
    if (summary->missing_count)
        page_paragraph(page, "", "With no state file here: %s.",
                       rank_ranges_phrase(summary->missing, summary->missing_count).text);
    write_stopped_ranks(page, job);
    text_hang(page, analysis, STATUS_LINES);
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

static bool show_jobs(const struct survey *survey, bool all_rows)
{
    struct page page = page_open(
        stdout, (struct text_options){.for_terminal = isatty(STDOUT_FILENO), .all_rows = all_rows});
    bool shown = survey->job_count > 0 || !survey->refused;
    if (survey->job_count == 0 && shown)
        puts("No profiled job is running here, and none has left state files.");
    for (size_t index = 0; index < survey->job_count; index++) {
        fputs(index ? "\n\n" : "", stdout);
        shown &= show_job(&page, &survey->jobs[index]);
    }
    page_close(&page);
    return shown;
}

int command_status(int argc, char **argv)
{
    static const struct option options[] = {
        {"job", required_argument, NULL, 'j'},
        {"all", no_argument, NULL, 'a'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *job = NULL;
    bool all_rows = false;
    for (int letter; (letter = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (letter == 'h')
            return print_help();
        if (letter == 'j')
            job = optarg;
        else if (letter == 'a')
            all_rows = true;
        else
            return usage_bad_option("status", letter, argv);
    }
    struct survey survey = {0};
    request_survey(&survey, argv + optind);
    bool shown = request_job(&survey, job) && show_jobs(&survey, all_rows);
    survey_release(&survey);
    return shown ? usage_finish_printing() : EXIT_FAILURE;
}
