#include "cli/supervisor/no_report.h"

#include "common/base/clock.h"
#include "common/base/message.h"
#include "common/base/run_log.h"
#include "common/base/run_marker.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/core/output/notice.h"
#include "common/core/output/replacing.h"

#include <glob.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not "there is none": rank 0 may have written one on another host. */
#define NONE_FOUND "found no report: "

/* The output prefix as a glob. Only the job knows the values of placeholders such as %j. */
static void make_wildcards(char wildcards[PATH_MAX])
{
    const char *pattern = setting_value(SETTING_OUTPUT), *name = text_base_name(pattern);
    wildcards[0] = '\0';
    for (const char *next = pattern; *next; next++)
        if (next[0] == '%' && next[1])
            text_append(wildcards, PATH_MAX, "%s", *++next == '%' ? "%" : "*");
        else
            text_append(wildcards, PATH_MAX, strchr("*?[\\", *next) ? "\\%c" : "%c", *next);
    bool is_dots = strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
    if (is_dots || !name[0])
        text_append(wildcards, PATH_MAX, "%smpiprof-*", is_dots ? "/" : "");
}

/* A new file at the prefix is the only sign of a rank 0 that ran on another host. */
static bool find_new_file(const char *ending, uint64_t since_unix_ns, bool (*is_it)(const char *),
                          char path[PATH_MAX])
{
    char wildcards[PATH_MAX];
    make_wildcards(wildcards);
    text_append(wildcards, sizeof wildcards, "%s", ending);
    glob_t found = {0};
    glob(wildcards, GLOB_NOSORT, NULL, &found);
    path[0] = '\0';
    for (size_t index = 0; index < found.gl_pathc && !path[0]; index++) {
        struct stat status;
        if (lstat(found.gl_pathv[index], &status) == 0 && S_ISREG(status.st_mode) &&
            clock_timespec_ns(status.st_mtim) >= since_unix_ns &&
            (!is_it || is_it(found.gl_pathv[index])))
            text_copy(path, PATH_MAX, found.gl_pathv[index]);
    }
    globfree(&found);
    return path[0];
}

static void explain_lost_state(struct run_log *log)
{
    if (!log->state.path[0]) {
        message_print(NONE_FOUND "the job did not finish, and had no state file to keep its "
                                 "counts in. Give --state-dir a writable local folder.");
    } else if (access(log->state.path, F_OK) == 0) {
        message_print(NONE_FOUND "the job did not finish, and its state file %s could not be used. "
                                 "`mpiprof recover` on that file tries again, or says why not.",
                      log->state.path);
    } else if (run_log_state_is_visible(log)) {
        message_print(NONE_FOUND "the job did not finish, and its state files were removed from %s "
                                 "during the run. Give --state-dir a local folder that nothing "
                                 "clears.",
                      dirname(log->state.path));
        /* The notice tells the user to run `mpiprof recover`, which would now fail. */
        if (log->notice[0])
            unlink(log->notice);
    } else {
        message_print(NONE_FOUND "the job did not finish, and its state files in %s are gone, or "
                                 "private to it. Give --state-dir a local folder that outlasts "
                                 "the job.",
                      dirname(log->state.path));
    }
}

static void explain_unstarted(const struct run_log *log)
{
    if (log->events[RUN_RANK_LOADED])
        message_print(NONE_FOUND
                      "the launcher's processes on this host loaded the profiler, but none started "
                      "MPI or OpenMP through it. Either they did not get that far, or their calls "
                      "bypass LD_PRELOAD, as with an MPI that is linked statically or is started "
                      "by the constructor of a library opened with RTLD_DEEPBIND. For a report of "
                      "their samples, put "
                      "`mpiprof run` directly before the program.");
    else if (log->events[RUN_LAUNCHED])
        message_print(NONE_FOUND
                      "no rank was seen to load the profiler on this host. If the job ran on other "
                      "hosts, look on rank 0's. If the launcher does not pass on LD_PRELOAD, put "
                      "`mpiprof run` directly before the program. `mpiprof doctor PROGRAM` says "
                      "whether that can be profiled.");
    else if (log->events[RUN_LOADED])
        run_marker_explain_script();
    else
        message_print(NONE_FOUND "the command was not seen to load the profiler. `mpiprof doctor "
                                 "PROGRAM` says whether it can be profiled.");
}

void no_report_explain(uint64_t since_unix_ns, bool job_is_running)
{
    struct run_log log;
    char path[PATH_MAX];
    bool has_log = run_log_read(&log);
    if (log.events[RUN_ANSWERED] ||
        find_new_file(".json", since_unix_ns, replacing_is_profile, path) ||
        find_new_file(".*.json", since_unix_ns, replacing_is_profile, path))
        return;
    /* The command was being sampled, started no launcher, and its state file has gone. If the file
     * is still there, the command did an exec of a program that the preload does not reach. */
    bool command_is_lost =
        log.events[RUN_SAMPLING] && !log.events[RUN_LAUNCHED] && access(log.state.path, F_OK) != 0;
    if (job_is_running)
        message_print("there is no report yet: the command has left a job running, which writes "
                      "its own when it ends.");
    else if (log.events[RUN_STARTED] || command_is_lost)
        explain_lost_state(&log);
    else if (find_new_file(".*" NOTICE_ENDING, since_unix_ns, NULL, path))
        message_print(NONE_FOUND "a job began that has not finished, and none of its state files "
                                 "is here. %s says where to run `mpiprof recover`.",
                      path);
    else if (has_log)
        explain_unstarted(&log);
    else
        message_print(NONE_FOUND "there is none at the prefix, and no state file on this host.");
}
