#include "common/base/settings.h"

#include "common/base/clock.h"
#include "common/base/message.h"
#include "common/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define VARIABLE_PREFIX "MPIPROF_"

/* A smaller number has most likely lost its unit. */
enum { LEAST_SIZE_BYTES = 10000 };

const struct setting setting_table[SETTING_COUNT] = {
    [SETTING_OUTPUT] =
        {"MPIPROF_OUTPUT", "output", 'o', SETTING_IS_PREFIX, "PREFIX", "",
         "Write PREFIX.txt and PREFIX.json. In PREFIX, %e is the program, %n the "
         "number of ranks, %j the batch job (else the process), %h the host, %p the "
         "process and %% a percent sign. A PREFIX that ends in / gets the default name, "
         "mpiprof-%e-%nr-%j."},
    [SETTING_STACKS] = {"MPIPROF_STACKS", "stacks", 0, SETTING_IS_SWITCH, "on|off", "off",
                        "Take the call stack at every timed MPI or I/O call, for exact callers."},
    [SETTING_SAMPLE_RATE] = {"MPIPROF_SAMPLE_RATE", "sample-rate", 0, SETTING_IS_NUMBER, "0..10000",
                             "",
                             "Sample each thread this many times in a second of its CPU time. With "
                             "0, take no samples. By default the rate begins at 250, and falls to "
                             "17 in a long run."},
    [SETTING_SAMPLE_EVENT] = {"MPIPROF_SAMPLE_EVENT", "sample-event", 0, SETTING_IS_CHOICE,
                              "page-faults|major-faults|cycles|instructions|cache-misses|"
                              "branch-misses|stalled-cycles-frontend|stalled-cycles-backend",
                              "", "Sample on this event as well as on time."},
    [SETTING_SAMPLE_PERIOD] = {"MPIPROF_SAMPLE_PERIOD", "sample-period", 0, SETTING_IS_NUMBER,
                               "1..1000000000000", "",
                               "Take one sample in this many events, in place of the event's own "
                               "period."},
    [SETTING_TIMING] = {"MPIPROF_TIMING", "timing", 0, SETTING_IS_CHOICE, "auto|exact", "auto",
                        "With auto, a very hot site whose calls cannot block is timed at random "
                        "intervals, and its time is marked as an estimate. With exact, every call "
                        "is timed."},
    [SETTING_IO] = {"MPIPROF_IO", "io", 0, SETTING_IS_SWITCH, "on|off", "on",
                    "Count and time the program's POSIX and stdio calls on files."},
    [SETTING_LABELS] = {"MPIPROF_LABELS", "labels", 0, SETTING_IS_SWITCH, "on|off", "on",
                        "Make named regions of the program's Kokkos labels, NVTX ranges and "
                        "MPI_Pcontrol names."},
    [SETTING_TIMELINE] = {"MPIPROF_TIMELINE", "timeline", 0, SETTING_IS_SWITCH, "on|off", "on",
                          "Keep each rank's time, bytes and memory by when they were spent."},
    [SETTING_TRACE] = {"MPIPROF_TRACE", "trace", 0, SETTING_IS_SWITCH, "on|off", "off",
                       "Also keep single MPI, OpenMP, I/O and region events, in PREFIX.trace."},
    [SETTING_TRACE_LIMIT] =
        {"MPIPROF_TRACE_LIMIT", "trace-limit", 0, SETTING_IS_SIZE, "SIZE", "1G",
         "Keep the whole job's trace within this size, such as 500M or 2GiB, by "
         "dropping events from the middle of the run."},
    [SETTING_SUMMARY] = {"MPIPROF_SUMMARY", "summary", 0, SETTING_IS_SWITCH, "on|off", "on",
                         "Print the report's first screen on standard error."},
    [SETTING_STATE_DIR] = {"MPIPROF_STATE_DIR", "state-dir", 0, SETTING_IS_PATH, "DIR", "",
                           "Keep each process's counters in this node-local folder while the job "
                           "runs, in place of /dev/shm/mpiprof-UID."},
    [SETTING_DETAIL_RANKS] = {"MPIPROF_DETAIL_RANKS", "detail-ranks", 0, SETTING_IS_NUMBER, "N",
                              "256",
                              "Keep every rank's own figures in a job of up to N ranks. A larger "
                              "job keeps those of its outliers, and statistics of the rest."},
    [SETTING_CALLS] =
        {"MPIPROF_CALLS", "calls", 0, SETTING_IS_SWITCH, "on|off", "off",
         "Count and time every call in code that was built with -finstrument-functions."},
    [SETTING_COVERAGE] = {"MPIPROF_COVERAGE", "coverage", 0, SETTING_IS_SWITCH, "on|off", "off",
                          "Count how often each line runs in code that GCC built with --coverage."},
    [SETTING_GCOV] = {"MPIPROF_GCOV", "gcov", 0, SETTING_IS_PATH, "FILE", "",
                      "The path of the gcov that reads those counters, in place of gcov-VERSION or "
                      "gcov from PATH."},
    [SETTING_MEMORY] = {"MPIPROF_MEMORY", "memory", 0, SETTING_IS_SWITCH, "on|off", "",
                        "Track the heap by allocating line, and list the largest variables. On if "
                        "libmpiprof-heap.so is preloaded, which this option does."},
    [SETTING_MEMORY_EXACT] = {"MPIPROF_MEMORY_EXACT", "memory-exact", 0, SETTING_IS_NUMBER,
                              "1..1073741824", "16384",
                              "Track every block of this many bytes or more, and sample smaller "
                              "ones once in this many bytes."},
    [SETTING_COUNTERS] = {"MPIPROF_COUNTERS", "counters", 0, SETTING_IS_LIST, "LIST", "",
                          "Count these events of the kernel or of PAPI, such as "
                          "cycles,instructions, for each thread and region."},
    [SETTING_OWN_CODE] = {"MPIPROF_OWN_CODE", "own-code", 0, SETTING_IS_LIST, "LIST", "",
                          "Take these modules and source folders, such as libsolver,./src, for "
                          "your own code, whose lines the report names."},
    [SETTING_LIBRARY_CODE] = {"MPIPROF_LIBRARY_CODE", "library-code", 0, SETTING_IS_LIST, "LIST",
                              "",
                              "Take these modules and source folders for libraries, whose time "
                              "is put with the line of yours that called them."},
    [SETTING_REPORT_AFTER] =
        {"MPIPROF_REPORT_AFTER", "report-after", 0, SETTING_IS_NUMBER, "SECONDS", "",
         "Also write PREFIX.early.txt and .json if the job still runs after this time, as just "
         "before a batch time limit."},
    [SETTING_SNAPSHOT_EVERY] =
        {"MPIPROF_SNAPSHOT_EVERY", "snapshot-every", 0, SETTING_IS_SECONDS, "SECONDS", "",
         "Copy each host's counters to the output folder this often, or with 0 never. By default, "
         "batch jobs and jobs on several hosts do so about once a minute."},
    [SETTING_PAUSED] = {"MPIPROF_PAUSED", "paused", 0, SETTING_IS_SWITCH, "on|off", "off",
                        "Profile nothing until the program or mpiprof control start asks for it."},
    [SETTING_START_AFTER] = {"MPIPROF_START_AFTER", "start-after", 0, SETTING_IS_SECONDS, "SECONDS",
                             "",
                             "Start profiling only at this time after MPI's init, or after the "
                             "start of a program with no MPI."},
    [SETTING_STOP_AFTER] = {"MPIPROF_STOP_AFTER", "stop-after", 0, SETTING_IS_SECONDS, "SECONDS",
                            "", "Stop profiling at this time, counted from the same moment."},
    [SETTING_LOG_DIR] = {"MPIPROF_LOG_DIR", NULL, 0, SETTING_IS_PATH, "DIR", "",
                         "Save each profile that no user asked for in this folder, quietly."},
    [SETTING_LOG_AFTER] = {"MPIPROF_LOG_AFTER", NULL, 0, SETTING_IS_SECONDS, "SECONDS", "",
                           "Save only those of runs that took at least this long."},
    [SETTING_SUPERVISOR] = {"MPIPROF_SUPERVISOR", NULL, 0, SETTING_IS_PATH, "PID@HOST", "",
                            "The `mpiprof run` that writes the report if the job dies."},
    [SETTING_RUN_PID] = {"MPIPROF_RUN_PID", NULL, 0, SETTING_IS_NUMBER, "PID", "",
                         "The command that `mpiprof run` started."},
    [SETTING_RUN_MARKER] = {"MPIPROF_RUN_MARKER", NULL, 0, SETTING_IS_PATH, "FILE", "",
                            "Exists until something under that command starts profiling."},
    [SETTING_RUN_LOG] = {"MPIPROF_RUN_LOG", NULL, 0, SETTING_IS_PATH, "FILE", "",
                         "Where processes tell the supervisor how far they got."},
    [SETTING_BATCH_JOB] =
        {"MPIPROF_BATCH_JOB", NULL, 0, SETTING_IS_PATH, "ID", "",
         "The batch job, for ranks that do not get the batch system's variables."},
    [SETTING_RUN_STARTED] = {"MPIPROF_RUN_STARTED", NULL, 0, SETTING_IS_NUMBER, "NANOSECONDS", "",
                             "When `mpiprof run` started, since the epoch. A report written after "
                             "that is never replaced."},
};

static char loaded[SETTING_COUNT][SETTING_VALUE_BYTES];

/* If the value is among the choices in any letter case, respells it as they do. */
static bool match_choice(const char *choices, char *value)
{
    const char *choice = text_find_word(choices, "|", value, strlen(value), strncasecmp);
    return choice && memcpy(value, choice, strlen(value));
}

static bool match_switch(char *value)
{
    bool on = match_choice("on|yes|true|1", value);
    if (!on && !match_choice("off|no|false|0", value))
        return false;
    text_copy(value, SETTING_VALUE_BYTES, on ? "on" : "off");
    return true;
}

static bool placeholders_are_known(const char *prefix)
{
    for (const char *mark = strchr(prefix, '%'); mark; mark = strchr(mark + 2, '%'))
        if (!mark[1] || !strchr(PREFIX_PLACEHOLDERS, mark[1]))
            return false;
    return true;
}

static const char *check_number(const struct setting *setting, const char *value)
{
    bool is_whole = !value[strspn(value, "0123456789")];
    const char *dots = strstr(setting->values, "..");
    if (!dots)
        return is_whole ? NULL : "whole numbers";
    uint64_t number = strtoull(value, NULL, 10);
    bool is_in_range =
        number >= strtoull(setting->values, NULL, 10) && number <= strtoull(dots + 2, NULL, 10);
    return is_whole && is_in_range ? NULL : setting->values;
}

/* With no floating point, which would follow the program's locale and traps. */
static bool parse_seconds(const char *text, uint64_t *ns)
{
    enum { MOST_WHOLE_DIGITS = 9 };
    size_t whole = strspn(text, "0123456789");
    const char *fraction = text + whole + (text[whole] == '.');
    size_t digits = strspn(fraction, "0123456789");
    *ns = whole ? strtoull(text, NULL, 10) * NS_PER_S : 0;
    for (uint64_t index = 0, unit_ns = NS_PER_S / 10; index < digits; index++, unit_ns /= 10)
        *ns += (uint64_t)(fraction[index] - '0') * unit_ns;
    return whole + digits > 0 && whole <= MOST_WHOLE_DIGITS && !fraction[digits];
}

/* K and KiB are 1,024 bytes, and KB is 1,000, as for dd. 0 for a text that is no size. */
static uint64_t parse_size(const char *text)
{
    static const char units[] = "kmgt";
    char number[32];
    size_t length = strspn(text, "0123456789.");
    const char *unit = text + length + strspn(text + length, " \t");
    const char *letter = *unit > ' ' ? strchr(units, *unit | ('a' - 'A')) : NULL;
    const char *ending = letter ? unit + 1 : unit;
    bool is_decimal = strcasecmp(ending, "b") == 0;
    if (*ending && !is_decimal &&
        !(letter && text_has_word("i ib iB Ib IB I", ending, strlen(ending))))
        return 0;
    text_copy(number, min_u64(sizeof number, length + 1), text);
    if (!letter)
        return strchr(number, '.') ? 0 : min_u64(strtoull(number, NULL, 10), INT64_MAX);
    uint64_t billionths;
    if (!parse_seconds(number, &billionths))
        return 0;
    __extension__ unsigned __int128 bytes = billionths;
    for (const char *each = units; each <= letter; each++)
        bytes *= is_decimal ? 1000 : 1024;
    return bytes / NS_PER_S < INT64_MAX ? (uint64_t)(bytes / NS_PER_S) : INT64_MAX;
}

/* NULL for a good value; otherwise what a good one would be. */
static const char *check_value(const struct setting *setting, char *value)
{
    switch (setting->type) {
    case SETTING_IS_PATH:
    case SETTING_IS_LIST:
        break;
    case SETTING_IS_PREFIX:
        return placeholders_are_known(value) ? NULL : "paths with only %e %h %j %n %p or %%";
    case SETTING_IS_CHOICE:
        return match_choice(setting->values, value) ? NULL : setting->values;
    case SETTING_IS_SWITCH:
        return match_switch(value) ? NULL : setting->values;
    case SETTING_IS_NUMBER:
        return check_number(setting, value);
    case SETTING_IS_SECONDS:
        return parse_seconds(value, &(uint64_t){0}) ? NULL : "seconds, such as 90 or 0.5";
    case SETTING_IS_SIZE:
        return parse_size(value) >= LEAST_SIZE_BYTES ? NULL
                                                     : "sizes from 10K, such as 500M or 2GiB";
    }
    return NULL;
}

bool setting_parse(enum setting_id id, const char *typed, char value[SETTING_VALUE_BYTES],
                   char problem[SETTING_PROBLEM_BYTES])
{
    const struct setting *setting = &setting_table[id];
    problem[0] = '\0';
    if (strlen(typed) >= SETTING_VALUE_BYTES) {
        text_append(problem, SETTING_PROBLEM_BYTES, "the value is longer than %d bytes",
                    SETTING_VALUE_BYTES - 1);
        return false;
    }
    text_copy_trimmed(value, SETTING_VALUE_BYTES, typed, SETTING_VALUE_BYTES);
    if (!value[0]) {
        text_copy(value, SETTING_VALUE_BYTES, setting->default_value);
        return true;
    }
    const char *valid = check_value(setting, value);
    if (valid)
        text_append(problem, SETTING_PROBLEM_BYTES, "\"%.200s\" is not valid (valid values: %s)",
                    value, valid);
    return !valid;
}

static void warn_of_unknown_name(const char *name, size_t length)
{
    char names[2 * SETTING_PROBLEM_BYTES] = "";
    for (int id = 0; id < SETTING_COUNT; id++)
        if (setting_table[id].option || id == SETTING_LOG_DIR || id == SETTING_LOG_AFTER)
            text_append(names, sizeof names, "%s%s", id ? ", " : "", setting_table[id].variable);
    message_for_job("%.*s is not a setting, and is ignored. The settings are %s.", (int)length,
                    name, names);
}

static void load_assignment(const char *assignment, bool may_warn)
{
    size_t length = strcspn(assignment, "=");
    for (int id = 0; id < SETTING_COUNT && assignment[length]; id++) {
        const char *variable = setting_table[id].variable;
        if (strlen(variable) != length || strncasecmp(variable, assignment, length) != 0)
            continue;
        char problem[SETTING_PROBLEM_BYTES];
        if (!setting_parse(id, assignment + length + 1, loaded[id], problem)) {
            loaded[id][0] = '\0';
            if (may_warn)
                message_for_job("%s: %s; using the default.", variable, problem);
        }
        return;
    }
    if (may_warn)
        warn_of_unknown_name(assignment, length);
}

static bool ignores_log;

/* A trace is never a site's choice, and its files are not fit for a shared folder. */
bool settings_are_for_log(void)
{
    return !ignores_log && loaded[SETTING_LOG_DIR][0] && !loaded[SETTING_OUTPUT][0] &&
           !loaded[SETTING_RUN_STARTED][0] && !setting_is(SETTING_TRACE, "on");
}

static void load(char *const *environment, bool may_warn)
{
    /* Whoever mistyped a setting wants to know. */
    message_silence(false);
    /* Each value has a page, which takes memory only once it is written to. */
    for (int id = 0; id < SETTING_COUNT; id++)
        if (loaded[id][0])
            loaded[id][0] = '\0';
    for (; environment && *environment; environment++)
        if (strncasecmp(*environment, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) == 0)
            load_assignment(*environment, may_warn);
    message_silence(settings_are_for_log() && strcmp(loaded[SETTING_SUMMARY], "on") != 0);
}

void settings_load(char *const *environment)
{
    load(environment, true);
}

void settings_load_quietly(char *const *environment)
{
    load(environment, false);
}

void settings_silence_if_for_log(void)
{
    if (getenv(setting_table[SETTING_LOG_DIR].variable))
        load(environ, false);
}

void settings_ignore_log(void)
{
    ignores_log = true;
    message_silence(false);
}

const char *setting_value(enum setting_id id)
{
    return loaded[id][0] ? loaded[id] : setting_table[id].default_value;
}

void setting_read_early(enum setting_id id, char value[SETTING_VALUE_BYTES])
{
    const char *variable = setting_table[id].variable, *typed = "";
    size_t length = strlen(variable);
    for (char *const *entry = environ; entry && *entry; entry++)
        if (strncasecmp(*entry, variable, length) == 0 && (*entry)[length] == '=')
            typed = *entry + length + 1;
    char problem[SETTING_PROBLEM_BYTES];
    if (!setting_parse(id, typed, value, problem))
        text_copy(value, SETTING_VALUE_BYTES, setting_table[id].default_value);
}

uint64_t setting_number(enum setting_id id)
{
    return strtoull(setting_value(id), NULL, 10);
}

uint64_t setting_ns(enum setting_id id)
{
    uint64_t ns;
    return parse_seconds(setting_value(id), &ns) ? ns : 0;
}

uint64_t setting_bytes(enum setting_id id)
{
    return parse_size(setting_value(id));
}

bool setting_is(enum setting_id id, const char *choice)
{
    return strcmp(setting_value(id), choice) == 0;
}
