#include "common/core/output/destination.h"
#include "tests/unit/core/isolated.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct destination destination;
static bool spawned;
static struct prefix prefix;

static const char *path_for(const char *pattern, int choice)
{
    program_invocation_short_name = "app";
    destination_init(&destination);
    snprintf(destination.start_folder, sizeof destination.start_folder, "/start");
    destination.run_started_unix_ns = 99;
    destination.ranks = 8;
    destination.spawned = spawned;
    snprintf(destination.pattern, sizeof destination.pattern, "%s", pattern);
    destination_prefix(&destination, choice, &prefix);
    return prefix.path;
}

ISOLATED_TEST(an_explicit_prefix_is_expanded_and_replaces_older_files)
{
    setenv("SLURM_JOB_ID", "41", 1);
    CU_ASSERT_STRING_EQUAL(path_for("out/%e.%n.%j.%%p", 0), "/start/out/app.8.41.%p");
    CU_ASSERT_STRING_EQUAL(path_for("/scratch/run", 0), "/scratch/run");
    CU_ASSERT_EQUAL(prefix.replaces_before_unix_ns, 99);
}

ISOLATED_TEST(a_folder_gets_the_default_name_which_replaces_nothing)
{
    setenv("SLURM_JOB_ID", "41", 1);
    CU_ASSERT_STRING_EQUAL(path_for("", 0), "/start/mpiprof-app-8r-41");
    CU_ASSERT_EQUAL(prefix.replaces_before_unix_ns, 0);
    CU_ASSERT_STRING_EQUAL(path_for("/out/", 0), "/out/mpiprof-app-8r-41");
    CU_ASSERT_STRING_EQUAL(path_for("..", 0), "/start/../mpiprof-app-8r-41");
}

ISOLATED_TEST(the_process_names_a_job_with_no_number_and_a_spawned_one)
{
    char host[256] = "", expected[512];
    gethostname(host, sizeof host - 1);
    spawned = true;
    snprintf(expected, sizeof expected, "/%d.spawned-%s-%d", getpid(), host, getpid());
    CU_ASSERT_STRING_EQUAL(path_for("/%j", 0), expected);
}

ISOLATED_TEST(fallbacks_keep_the_name_and_replace_nothing)
{
    CU_ASSERT_STRING_EQUAL(path_for("/scratch/run", 1), "/start/run");
    CU_ASSERT_EQUAL(prefix.replaces_before_unix_ns, 0);
    setenv("TMPDIR", "relative", 1);
    CU_ASSERT_STRING_EQUAL(path_for("/scratch/run", 2), "/tmp/run");
    setenv("TMPDIR", "/local", 1);
    CU_ASSERT_STRING_EQUAL(path_for("/scratch/run", 2), "/local/run");
}

ISOLATED_TEST(an_unwritable_prefix_warns_once_and_names_the_fallback)
{
    capture_messages();
    struct destination bad = {.pattern = "missing/run", .start_folder = "."};
    struct destination good = {.pattern = "run", .start_folder = "."};
    destination_check(&good);
    destination_check(&bad);
    destination_check(&bad);
    CU_ASSERT_EQUAL(count_lines(captured_messages()), 1);
    CU_ASSERT(strstr(captured_messages(), "./missing/run.txt (No such file or directory); the "
                                          "report will be in ./run.txt") != NULL);
    CU_ASSERT_EQUAL(count_entries("."), 1); /* the messages */
}
