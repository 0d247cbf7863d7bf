/* mpiprof recover: writes the report of a job that did not, from its state files. */
#include "cli/commands.h"
#include "cli/states/recovered.h"
#include "cli/states/request.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "common/base/settings.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static int print_help(void)
{
    puts("Usage: mpiprof recover [STATE_DIR...] [-o PREFIX] [--job NUMBER]\n\n"
         "Writes a report for each job that died, from the state files that it left, and removes\n"
         "them. If none died, writes one of each running job so far, and leaves it running.\n\n"
         "Options:");
    usage_print_option("-o, --output PREFIX",
                       "Write PREFIX.txt and PREFIX.json, in place of the job's own names. "
                       "Older jobs get PREFIX.2 and so on.");
    usage_print_option("--job NUMBER", JOB_OPTION_HELP);
    puts("\nExamples:\n"
         "  mpiprof recover\n"
         "  mpiprof recover states -o died");
    return usage_finish_printing();
}

static bool recover_jobs(const struct survey *survey, const char *output)
{
    size_t dead = 0;
    for (size_t index = 0; index < survey->job_count; index++)
        dead += !survey->jobs[index].running;
    if (survey->job_count == 0 && !survey->refused)
        message_print("there are no state files to recover. They are on the hosts that ran the "
                      "job, in its MPIPROF_STATE_DIR, and a job that ends well removes them.");
    bool done = survey->job_count > 0;
    for (size_t index = 0; index < survey->job_count; index++) {
        const struct found_job *job = &survey->jobs[index];
        if (dead && job->running)
            message_print("job %d is still running, and is left out. For a report of it so far, "
                          "give --job %d.",
                          (int)job->states->pid, (int)job->states->pid);
        else if (!recovered_report(job, output))
            done = false;
    }
    survey_remove_launchers(survey);
    return done;
}

int command_recover(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"job", required_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    char prefix[SETTING_VALUE_BYTES], problem[SETTING_PROBLEM_BYTES];
    const char *output = NULL, *job = NULL;
    for (int letter; (letter = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (letter == 'h')
            return print_help();
        if (letter == 'j')
            job = optarg;
        else if (letter != 'o')
            return usage_bad_option("recover", letter, argv);
        else if (setting_parse(SETTING_OUTPUT, optarg, prefix, problem))
            output = prefix;
        else
            return usage_error("recover", "--output: %s", problem);
    }
    struct survey survey = {0};
    request_survey(&survey, argv + optind);
    bool done = request_job(&survey, job) && recover_jobs(&survey, output);
    survey_release(&survey);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
