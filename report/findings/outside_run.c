/* A long start-up or shut-down. No thread's measured time has them, so they cost what the run's
 * threads could have done meanwhile. */
#include "report/findings/diagnosis.h"

/* Any job takes a while to load its program, and longer to be launched and to start its MPI. */
#define LEAST_OF_PROGRAM_NS 0.5e9
#define LEAST_OF_SYSTEM_NS 2e9

/* Of the stages from `first` to `last`, the longest that is too long. NULL if none is. */
static const struct stage_time *slowest_of(const struct analysis *analysis, enum stage first,
                                           enum stage last)
{
    const struct whole_command *command = &analysis->command;
    const struct stage_time *slowest = NULL;
    for (size_t stage = first; stage <= last; stage++) {
        bool is_programs = stage == STAGE_BEFORE_INIT || stage == STAGE_AFTER_FINALIZE;
        double least_ns = fmax((is_programs ? LEAST_OF_PROGRAM_NS : LEAST_OF_SYSTEM_NS) *
                                   (double)job_runs(analysis->job.row),
                               (double)command->total_ns * LEAST_FINDING_PERCENT / 100);
        const struct stage_time *each = &command->stages[stage];
        if (stage != STAGE_REPORT && (double)each->time_ns >= least_ns &&
            (!slowest || each->time_ns > slowest->time_ns))
            slowest = each;
    }
    return slowest;
}

static void charge_stage(struct diagnosis *diagnosis, enum finding_kind kind,
                         const struct stage_time *stage)
{
    const struct job_summary *job = &diagnosis->analysis->job;
    const struct load *load = stage ? loads_find(diagnosis->loads, stage->rank) : NULL;
    if (!load)
        return;
    double threads = fmax((double)job->time.measured_ns / fmax((double)job->wall_ns, 1),
                          (double)job->present_ranks);
    diagnosis_charge_whole(diagnosis,
                           (struct charge){kind, NOWHERE, load, (double)stage->time_ns * threads, 0,
                                           .subject = stage});
}

void charge_outside_run(struct diagnosis *diagnosis)
{
    const struct analysis *analysis = diagnosis->analysis;
    /* Whoever profiles only a part of the run asks about that part. */
    if (analysis->command.total_ns <= 0 ||
        analysis->job.run_ns - analysis->job.wall_ns > analysis->job.wall_ns / 100)
        return;
    charge_stage(diagnosis, SLOW_STARTUP, slowest_of(analysis, STAGE_LAUNCH, STAGE_INIT));
    charge_stage(diagnosis, SLOW_SHUTDOWN,
                 slowest_of(analysis, STAGE_FINALIZE, STAGE_LAUNCHER_END));
}

/* Sets what the two kinds share, and returns the stage. */
static enum stage begin_finding(const struct loss *loss, struct finding *finding)
{
    const struct whole_command *command = &loss->diagnosis->analysis->command;
    const struct stage_time *stage = loss->largest->subject;
    finding->gain_ns = stage->time_ns;
    finding->severity = severity_of_share((double)stage->time_ns / (double)command->total_ns);
    return (enum stage)(stage - command->stages);
}

/* Ends a sentence with what the stage's rank did. Returns the main activity's name, or "". */
static const char *say_activities(const struct whole_command *command, enum stage stage,
                                  struct finding *finding)
{
    const struct stage_time *whole = &command->stages[stage];
    const char *separator = ":";
    for (size_t index = 0; index < command->activities.count; index++) {
        const struct startup_activity *activity = command->activities.items[index];
        if (activity->stage != whole || activity->own_ns < whole->time_ns / 10)
            continue;
        SAY(finding, "%s %s %s", separator, phrase_time(activity->own_ns).text, activity->label);
        separator = ",";
    }
    SAY(finding, ".");
    const struct startup_function *hot = whole_command_hottest(command, stage);
    if (hot && hot->own_ns >= whole->time_ns / 10) {
        cause_is_in(finding, hot->line, startup_entry(hot));
        place_at_cause(finding);
        SAY_WHERE(finding, "Rank %s spends %s in %s.", phrase_number(whole->rank).text,
                  phrase_time(hot->own_ns).text, phrase_startup_function(hot).text);
    }
    const struct startup_activity *longest = whole_command_main_activity(command, stage);
    return longest && longest->own_ns >= whole->time_ns / 3 ? longest->name : "";
}

static const char *advice_before_init(const char *activity)
{
    if (strcmp(activity, ACTIVITY_LOADING) == 0)
        return "Shorten any wrapper script, and load fewer libraries or from a faster file system.";
    switch (state_named(activity)) {
    case THREAD_USEFUL:
        return "Do that work once and save its result for later runs, or speed it up.";
    case THREAD_IO:
        return "Read less before MPI_Init, and from fewer files.";
    case THREAD_BLOCKED:
        return "Look for a sleep, a child process or a slow file system that it waits for.";
    case THREAD_CPU_WAIT:
        return "Run fewer ranks and threads on a host, or use one that is less busy.";
    default:
        return "Do less before MPI_Init.";
    }
}

void explain_slow_startup(const struct loss *loss, struct finding *finding)
{
    const struct whole_command *command = &loss->diagnosis->analysis->command;
    enum stage stage = begin_finding(loss, finding);
    struct phrase time = phrase_time(finding->gain_ns), rank = phrase_number(finding->cause_rank);
    if (stage == STAGE_BEFORE_INIT) {
        SAY_TITLE(finding, "The program is slow to start");
        SAY_COST(finding, "Rank %s takes %s to reach MPI_Init", rank.text, time.text);
        const char *activity = say_activities(command, stage, finding);
        SAY_TRY(finding, "%s", advice_before_init(activity));
        return;
    }
    finding->cause_rank = UNKNOWN;
    if (stage == STAGE_LAUNCH) {
        SAY_TITLE(finding, "The launcher is slow to start the ranks");
        SAY_COST(finding, "Rank %s's program starts %s after the launcher's start.", rank.text,
                 time.text);
        SAY_TRY(finding, "Look at how it reaches the hosts, and at any script that it starts the "
                         "program through.");
        return;
    }
    SAY_TITLE(finding, "MPI is slow to start");
    SAY_COST(finding, "MPI_Init takes %s even on rank %s, which came to it last", time.text,
             rank.text);
    const char *activity = say_activities(command, stage, finding);
    SAY_TRY(finding, "%s",
            state_named(activity) == THREAD_CPU_WAIT
                ? advice_before_init(activity)
                : "Look at how the launcher starts ranks, and at the networks that MPI tries.");
}

void explain_slow_shutdown(const struct loss *loss, struct finding *finding)
{
    enum stage stage = begin_finding(loss, finding);
    struct phrase time = phrase_time(finding->gain_ns), rank = phrase_number(finding->cause_rank);
    if (stage == STAGE_AFTER_FINALIZE) {
        SAY_TITLE(finding, "The program is slow to end");
        SAY_COST(finding, "Rank %s goes on for %s after MPI_Finalize, where nothing is profiled.",
                 rank.text, time.text);
        SAY_TRY(finding,
                "Shorten what it does then. To see what that is, call MPI_Finalize later.");
        return;
    }
    finding->cause_rank = UNKNOWN;
    if (stage == STAGE_FINALIZE) {
        SAY_TITLE(finding, "MPI is slow to end");
        SAY_COST(finding, "MPI_Finalize takes %s even on rank %s, which came to it last.",
                 time.text, rank.text);
        SAY_TRY(finding, "Look at the program's finalize callbacks, and at the MPI's network.");
        return;
    }
    SAY_TITLE(finding, "The launcher is slow to end");
    SAY_COST(finding, "It ends %s after the last that was seen of any rank.", time.text);
    SAY_TRY(finding, "Look for a script or a child process that outlasts a rank, or a rank on "
                     "another host that ends late.");
}
