/* mpiprof control: stops, starts, resets or dumps the profile of a running job. */
#include "cli/commands.h"
#include "cli/states/asking.h"
#include "cli/states/recovered.h"
#include "cli/states/request.h"
#include "cli/usage.h"
#include "common/base/message.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const struct action {
    const char *name;
    enum window_request request;
    const char *done;
} actions[] = {
    {"start", REQUEST_START, "Started"},
    {"stop", REQUEST_STOP, "Stopped"},
    {"reset", REQUEST_RESET, "Reset"},
    {"dump", REQUEST_DUMP, "Dumped"},
};

static int print_help(void)
{
    puts(
        "Usage: mpiprof control start|stop|reset|dump [STATE_DIR...] [--job NUMBER]\n\n"
        "Starts or stops profiling in a running job's ranks on this host, discards what they have\n"
        "measured, or writes a numbered report of it so far. The job itself runs on.\n\n"
        "Options:");
    usage_print_option("--job NUMBER", JOB_OPTION_HELP);
    puts("\nExamples:\n"
         "  mpiprof run --paused -- mpirun -np 4 ./app &\n"
         "  mpiprof control start");
    return usage_finish_printing();
}

static const struct found_job *only_running_job(const struct survey *survey)
{
    const struct found_job *found = NULL;
    size_t count = 0;
    for (const struct found_job *job = survey->jobs; job < survey->jobs + survey->job_count; job++)
        if (job->running) {
            found = job;
            count++;
        }
    if (count == 0)
        message_print("no such job is running here. Run this on the job's hosts, with its "
                      "MPIPROF_STATE_DIR.");
    else if (count > 1)
        message_print("%zu jobs are running here. Choose one with --job; `mpiprof status` lists "
                      "them.",
                      count);
    return count == 1 ? found : NULL;
}

static bool act(const struct found_job *job, const struct action *action)
{
    struct answers answers = job_ask(job, action->request);
    bool done = answers.count == job->running;
    if (answers.count && action->request == REQUEST_DUMP && !recovered_dump(job, answers.dumps))
        return false;
    if (answers.count)
        printf("%s the profile of job %d on %zu of its %d %s.\n", action->done,
               (int)job->states->pid, answers.count, (int)job->states->ranks,
               job->states->ranks == 1 ? "rank" : "ranks");
    return done;
}

int command_control(int argc, char **argv)
{
    static const struct option options[] = {
        {"job", required_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *chosen = NULL;
    for (int letter; (letter = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (letter == 'h')
            return print_help();
        if (letter != 'j')
            return usage_bad_option("control", letter, argv);
        chosen = optarg;
    }
    if (optind == argc)
        return usage_error("control", "give an action (start, stop, reset, dump)");
    const struct action *action = actions;
    while (action < actions + COUNT_OF(actions) && strcasecmp(action->name, argv[optind]) != 0)
        action++;
    if (action == actions + COUNT_OF(actions))
        return usage_error("control",
                           "\"%s\" is not an action (valid actions: start, stop, reset, dump)",
                           argv[optind]);

    struct survey survey = {0};
    request_survey(&survey, argv + optind + 1);
    const struct found_job *job = request_job(&survey, chosen) ? only_running_job(&survey) : NULL;
    bool done = job && act(job, action);
    survey_release(&survey);
    return done ? usage_finish_printing() : EXIT_FAILURE;
}
