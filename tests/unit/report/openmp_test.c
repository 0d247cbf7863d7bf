#include "tests/unit/report/example.h"
#include "tests/unit/unit.h"

#include <string.h>

static struct profile profile;
static struct analysis analysis;

static void finish(void)
{
    analysis_release(&analysis);
    profile_release(&profile);
}

static wide_int figure(const char *table, size_t index, const char *field)
{
    return example_cell(&analysis, phrase_format("openmp.%s", table).text, index, field).number;
}

static struct construct_row construct(const char *kind, int64_t offset, int64_t region_offset,
                                      int64_t time_ns)
{
    return (struct construct_row){.kind = kind,
                                  .module = EXAMPLE_MODULE,
                                  .offset = offset,
                                  .in_region = 1,
                                  .region_module = EXAMPLE_MODULE,
                                  .region_offset = region_offset,
                                  .count = 1,
                                  .time_ns = time_ns};
}

static void add_construct(struct construct_row row)
{
    profile_add(&profile, ROWS_CONSTRUCTS, &row);
}

static void add_waits(void)
{
    profile_add(&profile, ROWS_OPENMP_THREADS,
                &(struct openmp_thread_row){.rank = 1,
                                            .synchronisation_ns = SECOND / 4,
                                            .imbalance_ns = SECOND / 2,
                                            .limited_ns = SECOND / 4,
                                            .in_regions_ns = 3 * SECOND});
}

TEST(the_programs_classes_divide_the_ledger)
{
    example_init(&profile);
    add_waits();
    example_analyse(&analysis, &profile);
    CU_ASSERT_EQUAL(figure("program", 0, "thread_time_s"), 40 * SECOND);
    CU_ASSERT_EQUAL(figure("program", 0, "synchronisation_s"), SECOND / 4);
    CU_ASSERT_EQUAL(figure("program", 0, "imbalance_s"), SECOND / 2);
    CU_ASSERT_EQUAL(figure("program", 0, "limited_parallelism_s"), 7 * SECOND + SECOND / 4);
    CU_ASSERT_EQUAL(figure("program", 0, "mpi_s"), 6 * SECOND);
    struct cell share = example_cell(&analysis, "openmp.program", 0, "parallel_share");
    CU_ASSERT(share.number == 3 * SECOND && share.whole == 30 * SECOND);
    finish();
}

TEST(overheads_are_shown_only_if_they_were_measured)
{
    example_init(&profile);
    CU_ASSERT(says(example_json(&profile), "\"program\": null"));
    example_init(&profile);
    add_waits();
    CU_ASSERT(says(example_report(&profile, (struct text_options){0}),
                   "Parallel regions cover 10.0% of the run."));
}

TEST(a_region_inside_itself_is_listed_once)
{
    example_init(&profile);
    add_construct(construct("parallel", AT_FLUX, AT_FLUX, 9));
    add_construct(construct("critical", AT_HALO, AT_FLUX, 2));
    add_construct(construct("critical", AT_HALO_AGAIN, AT_FLUX, 3));
    example_analyse(&analysis, &profile);
    REQUIRE(example_row_count(&analysis, "openmp.nesting") == 3);
    CU_ASSERT(figure("nesting", 0, "depth") == 0 && !figure("nesting", 0, "repeated"));
    CU_ASSERT(figure("nesting", 1, "depth") == 1 && figure("nesting", 1, "repeated"));
    CU_ASSERT(figure("nesting", 2, "depth") == 1 && figure("nesting", 2, "time_s") == 5);
    finish();
}

static void add_tasks(int64_t timed_creations)
{
    example_init(&profile);
    struct construct_row row = construct("task", AT_HALO, AT_FLUX, 80);
    row.count = 10;
    add_construct(row);
    profile_add(&profile, ROWS_OPENMP_TASKS,
                &(struct task_row){"task", EXAMPLE_MODULE, AT_HALO, .runs = 8,
                                   .timed_creations = timed_creations,
                                   .creation_ns = (wide_int)3 * timed_creations});
    example_analyse(&analysis, &profile);
}

TEST(a_creation_cost_from_some_of_the_tasks_is_an_estimate)
{
    add_tasks(2);
    REQUIRE(example_row_count(&analysis, "openmp.tasks") == 1);
    CU_ASSERT(figure("tasks", 0, "creation_s") == 30 && figure("tasks", 0, "creation_estimated"));
    CU_ASSERT(figure("tasks", 0, "not_run") == 2 && figure("tasks", 0, "mean_s") == 10 &&
              figure("tasks", 0, "threads") == 1);
    finish();
}

TEST(a_creation_cost_that_was_not_timed_is_unknown)
{
    add_tasks(0);
    CU_ASSERT(example_row_count(&analysis, "openmp.tasks") == 1 &&
              figure("tasks", 0, "creation_s") == UNKNOWN);
    finish();
}

TEST(holders_on_one_line_are_one_holder)
{
    example_init(&profile);
    for (int64_t offset = AT_HALO; offset <= AT_HALO_AGAIN; offset += AT_HALO_AGAIN - AT_HALO)
        profile_add(
            &profile, ROWS_OPENMP_HOLDERS,
            &(struct holder_row){"lock", EXAMPLE_MODULE, AT_FLUX, EXAMPLE_MODULE, offset, 4});
    example_analyse(&analysis, &profile);
    REQUIRE(example_row_count(&analysis, "openmp.contention") == 1);
    CU_ASSERT(figure("contention", 0, "wait_s") == 8 &&
              figure("contention", 0, "holder.line") == 88);
    finish();
}

TEST(a_wait_before_the_run_is_no_cost_of_it)
{
    example_init(&profile);
    struct construct_row early = construct("ordered", AT_HALO, AT_FLUX, 30 * SECOND);
    early.wait_ns = early.time_ns;
    early.before_init = 1;
    add_construct(early);
    const char *report = example_report(&profile, (struct text_options){0});
    CU_ASSERT(strstr(report, "Before init") && !says(report, "at the ordered construct"));
}
