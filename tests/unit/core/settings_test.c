#include "common/base/settings.h"
#include "tests/unit/core/isolated.h"

static char value[SETTING_VALUE_BYTES], problem[SETTING_PROBLEM_BYTES];

static bool reads_as(enum setting_id id, const char *typed, const char *plain)
{
    return setting_parse(id, typed, value, problem) && strcmp(value, plain) == 0;
}

static bool is_refused(enum setting_id id, const char *typed, const char *advice)
{
    return !setting_parse(id, typed, value, problem) && strstr(problem, advice);
}

TEST(values_are_read_as_people_type_them)
{
    CU_ASSERT(reads_as(SETTING_TIMING, " Exact\r\n", "exact"));
    CU_ASSERT(reads_as(SETTING_SUMMARY, "YES", "on"));
    CU_ASSERT(reads_as(SETTING_SUMMARY, "1", "on"));
    CU_ASSERT(reads_as(SETTING_SUMMARY, "False", "off"));
    CU_ASSERT(reads_as(SETTING_SUMMARY, "0 ", "off"));
    CU_ASSERT(reads_as(SETTING_OUTPUT, " My Runs/%e-100%% ", "My Runs/%e-100%%"));
}

TEST(a_bad_value_is_told_the_good_ones)
{
    CU_ASSERT(is_refused(SETTING_TIMING, "exac", "auto|exact"));
    CU_ASSERT(is_refused(SETTING_TIMING, "exactly", "auto|exact"));
    CU_ASSERT(is_refused(SETTING_TIMING, "auto|exact", "auto|exact"));
    CU_ASSERT(is_refused(SETTING_SUMMARY, "2", "on|off"));
    CU_ASSERT(is_refused(SETTING_OUTPUT, "run-%r", "%j"));
    CU_ASSERT(is_refused(SETTING_OUTPUT, "100%", "%%"));
    CU_ASSERT(is_refused(SETTING_RUN_STARTED, "-1", "whole numbers"));
}

TEST(a_value_too_long_is_refused_and_not_cut)
{
    char typed[SETTING_VALUE_BYTES + 1] = "";
    memset(typed, 'a', SETTING_VALUE_BYTES);
    CU_ASSERT(is_refused(SETTING_STATE_DIR, typed, "longer"));
    CU_ASSERT(reads_as(SETTING_STATE_DIR, typed + 1, typed + 1));
}

ISOLATED_TEST(good_and_empty_values_load_in_silence)
{
    capture_messages();
    settings_load((char *[]){"HOME=/", "MPIPROF_TIMING=EXACT", "MPIPROF_SUMMARY= ", NULL});
    CU_ASSERT(setting_is(SETTING_TIMING, "exact"));
    CU_ASSERT(setting_is(SETTING_SUMMARY, "on"));
    settings_load(NULL);
    CU_ASSERT(setting_is(SETTING_TIMING, "auto"));
    CU_ASSERT_STRING_EQUAL(captured_messages(), "");
}

ISOLATED_TEST(each_mistake_gets_one_line_and_the_default)
{
    capture_messages();
    settings_load((char *[]){"MPIPROF_TIMING=fast", "MPIPROF_OUT=x", NULL});
    CU_ASSERT(setting_is(SETTING_TIMING, "auto"));
    CU_ASSERT(setting_is(SETTING_OUTPUT, ""));
    const char *said = captured_messages();
    CU_ASSERT_EQUAL(count_lines(said), 2);
    CU_ASSERT(strstr(said, "MPIPROF_TIMING: \"fast\"") && strstr(said, "auto|exact"));
    CU_ASSERT(strstr(said, "MPIPROF_OUT is not") && strstr(said, "MPIPROF_OUTPUT"));
}
