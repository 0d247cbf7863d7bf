/* The settings. One table gives the environment variables, the options of `mpiprof run`, their
 * help and the manual's list. */
#ifndef MPIPROF_BASE_SETTINGS_H
#define MPIPROF_BASE_SETTINGS_H

#include "common/base/compiler.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

enum setting_id {
    SETTING_OUTPUT,
    SETTING_STACKS,
    SETTING_SAMPLE_RATE,
    SETTING_SAMPLE_EVENT,
    SETTING_SAMPLE_PERIOD,
    SETTING_TIMING,
    SETTING_IO,
    SETTING_LABELS,
    SETTING_TIMELINE,
    SETTING_TRACE,
    SETTING_TRACE_LIMIT,
    SETTING_SUMMARY,
    SETTING_STATE_DIR,
    SETTING_DETAIL_RANKS,
    SETTING_CALLS,
    SETTING_COVERAGE,
    SETTING_GCOV,
    SETTING_MEMORY,
    SETTING_MEMORY_EXACT,
    SETTING_COUNTERS,
    SETTING_OWN_CODE,
    SETTING_LIBRARY_CODE,
    SETTING_REPORT_AFTER,
    SETTING_SNAPSHOT_EVERY,
    SETTING_PAUSED,
    SETTING_START_AFTER,
    SETTING_STOP_AFTER,
    SETTING_LOG_DIR,
    SETTING_LOG_AFTER,
    SETTING_RUN_STARTED,
    SETTING_SUPERVISOR,
    SETTING_RUN_PID,
    SETTING_RUN_MARKER,
    SETTING_RUN_LOG,
    SETTING_BATCH_JOB,
    SETTING_COUNT
};

enum setting_type {
    SETTING_IS_PATH,
    SETTING_IS_PREFIX, /* a path with placeholders */
    SETTING_IS_LIST,   /* of names, which only their user can check */
    SETTING_IS_CHOICE,
    SETTING_IS_SWITCH, /* "on" or "off", also as yes, no, true, false, 1 or 0 */
    SETTING_IS_NUMBER,
    SETTING_IS_SECONDS, /* with or without a fraction */
    SETTING_IS_SIZE,    /* bytes, with or without a fraction and a unit */
};

struct setting {
    const char *variable;
    const char
        *option; /* without its dashes; NULL if `mpiprof run` or the site sets the variable */
    char letter; /* of the short option, or 0 */
    enum setting_type type;
    const char *values; /* the choices, between '|'; a range, as 0..9; or a name for the value */
    const char *default_value;
    const char *help;
};
extern const struct setting setting_table[SETTING_COUNT] CORE_SYMBOL(setting_table);

enum { SETTING_VALUE_BYTES = PATH_MAX, SETTING_PROBLEM_BYTES = 512 };

/* The letters that may follow '%' in a prefix. */
#define PREFIX_PLACEHOLDERS "ehjnp%"

/* Puts a value as typed (any letter case, white space around it) into its plain form. An empty
 * value means the default. Returns false for a bad one, and says in `problem` what is valid. */
bool setting_parse(enum setting_id id, const char *typed, char value[SETTING_VALUE_BYTES],
                   char problem[SETTING_PROBLEM_BYTES]) CORE_SYMBOL(setting_parse);

/* Reads an environment. Each bad value or unknown MPIPROF_ name gets one warning for the job. */
void settings_load(char *const *environment) CORE_SYMBOL(settings_load);

/* The same with no warnings, which are left to the job's own processes. */
void settings_load_quietly(char *const *environment) CORE_SYMBOL(settings_load_quietly);

/* The plain form of a loaded setting, or its default. Never NULL. */
const char *setting_value(enum setting_id id) CORE_SYMBOL(setting_value);

/* Reads the environment, with no warning, for code that runs before the load. */
void setting_read_early(enum setting_id id, char value[SETTING_VALUE_BYTES]);

/* 0 if it is not set. */
uint64_t setting_number(enum setting_id id) CORE_SYMBOL(setting_number);

/* A setting of seconds, in nanoseconds. 0 if it is not set. */
uint64_t setting_ns(enum setting_id id) CORE_SYMBOL(setting_ns);

/* A setting of a size. 0 if it is not set. */
uint64_t setting_bytes(enum setting_id id);

bool setting_is(enum setting_id id, const char *choice) CORE_SYMBOL(setting_is);

/* Whether the loaded settings send the profile to the site's log folder, as no user has asked for
 * one of their own. Loading then also silences the messages, unless a summary is asked for. */
bool settings_are_for_log(void);

/* Silences them before the load, for a process that may never come to it. */
void settings_silence_if_for_log(void);

/* For the command, which inherits the site's settings like any other program. */
void settings_ignore_log(void) CORE_SYMBOL(settings_ignore_log);

#endif
