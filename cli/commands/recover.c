/* mpiprof recover: writes the report of a job that did not, from its state files and snapshots. */
#include "cli/commands.h"
#include "cli/states/recovered.h"
#include "cli/states/search.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "common/base/settings.h"

#include <stdlib.h>

static bool recover_jobs(const struct state_scan *scan, const char *output)
{
    size_t dead = 0;
    for (size_t index = 0; index < scan->job_count; index++)
        dead += !scan->jobs[index].running;
    if (scan->job_count == 0 && !scan->refused)
        message_print(
            "there are no state files to recover. For a job that ran on other hosts, give its "
            "prefix or its batch job's number. A job that ends well leaves nothing to recover.");
    bool done = scan->job_count > 0;
    for (size_t index = 0; index < scan->job_count; index++) {
        const struct found_job *job = &scan->jobs[index];
        if (dead && job->running)
            message_print("job %d is still running, and is left out. For a report of it so far, "
                          "give --job %d.",
                          (int)job->states->pid, (int)job->states->pid);
        else if (!recovered_report(job, output))
            done = false;
    }
    jobs_remove_launcher_files(scan);
    return done;
}

int command_recover(int argc, char **argv)
{
    const char *output = NULL, *chosen = NULL;
    const struct usage usage = {
        "Usage: mpiprof recover [JOB...] [-o PREFIX] [--job NUMBER]\n\n"
        "Writes a report for each job that died, from the files that it left, and removes them.\n"
        "If none died, writes one of each running job so far, and leaves it "
        "running.\n\n" JOB_OPERAND_HELP,
        {
            {"output", "PREFIX",
             "Write PREFIX.txt and PREFIX.json, in place of the job's own names. Older jobs get "
             "PREFIX.2 and so on.",
             .text = &output, .letter = 'o'},
            {"job", "NUMBER", JOB_OPTION_HELP, .text = &chosen},
        },
        "  mpiprof recover\n"
        "  mpiprof recover 1234567 -o died",
    };
    struct operands operands = usage_read_options(&usage, argc, argv);
    char prefix[SETTING_VALUE_BYTES], problem[SETTING_PROBLEM_BYTES];
    if (output && !setting_parse(SETTING_OUTPUT, output, prefix, problem))
        return usage_error("--output: %s", problem);
    struct state_scan scan = {0};
    bool done =
        jobs_find(&scan, operands.words, chosen) && recover_jobs(&scan, output ? prefix : NULL);
    scan_release(&scan);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
