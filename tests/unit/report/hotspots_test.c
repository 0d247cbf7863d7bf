#include "common/profile/folding/fold.h"
#include "tests/programs/scale/constructed.h"
#include "tests/unit/report/sampled.h"
#include "tests/unit/unit.h"

static const struct text_options plain = {.saved_as = "run.json"};
static struct profile profile;

TEST(functions_are_merged_over_ranks_with_their_spread)
{
    sampled_init(&profile, false);
    const char *text = example_report(&profile, plain);
    CU_ASSERT(says(text, "Hot functions Function Self Share Samples In "
                         "flux 9.00 s 22.5% 900 flux.c norm 6.00 s 15.0% 600 norm.h "
                         "memcpy 2.00 s 5.0% 200 libc.so.6 Function Most from flux norm memcpy "
                         "halo.c:70 Function Rank min"));
    CU_ASSERT(says(text, "flux 1.00 s 0 3.00 s 7.00 s 2 norm 0 2 2.00 s 3.00 s 0"));
    CU_ASSERT(!says(text, "Call tree") && !says(text, "Call graph"));
    CU_ASSERT(longest_line(text) <= 100);
}

TEST(waits_and_time_off_the_cpu_are_shown_apart)
{
    sampled_init(&profile, false);
    const char *text = example_report(&profile, plain);
    CU_ASSERT(says(text, "sampled on a CPU 17.0 s 42.5% 1,700"));
    CU_ASSERT(says(text, "off CPU or not sampled 9.00 s 22.5% -"));
    CU_ASSERT(says(text, "in MPI 1.00 s 2.5% 100 Waiting for an OpenMP region 4.00 s 10.0% 400"));
}

TEST(a_librarys_time_names_the_line_that_called_it)
{
    sampled_init(&profile, false);
    sampled_add_stack(&profile, STACK_FIRST_FREE, STACK_FLUX, "std::max", "/usr/include/algo.h", 3);
    sampled_add(&profile, sampled_row(STACK_FIRST_FREE, 2, 1));
    const char *text = example_report(&profile, plain);
    CU_ASSERT(says(text,
                   "norm.h:4 norm 6.00 s 15.0% 600 libc.so.6 memcpy halo.c:70 2.00 s 5.0% 200 "
                   "algo.h:3 std::max flux.c:60 1.00 s"));
}

TEST(a_region_lists_only_its_own_lines)
{
    sampled_init(&profile, false);
    CU_ASSERT(says(example_report(&profile, plain),
                   "flux.c:52 norm.h:4 norm 3.00 s 75.0% 300 flux.c:60 flux 1.00 s 25.0% 100 MPI"));
}

TEST(namesakes_stay_apart_and_unnamed_code_is_one_row_for_its_module)
{
    sampled_init(&profile, false);
    sampled_add_stack(&profile, STACK_FIRST_FREE, UNKNOWN, "norm", "/src/other.c", 4);
    sampled_add(&profile, sampled_row(STACK_FIRST_FREE, 2, 1));
    for (int64_t stack = 1; stack <= 2; stack++) {
        profile_add(&profile, ROWS_STACKS,
                    &(struct stack_row){stack, UNKNOWN, EXAMPLE_MODULE, stack});
        sampled_add(&profile, sampled_row(stack, 2, 1));
    }
    sampled_add(&profile, sampled_row(UNKNOWN, 0, 3));
    const char *text = example_report(&profile, plain);
    CU_ASSERT(says(text, "norm 6.00 s 15.0% 600 norm.h"));
    CU_ASSERT(says(text, "norm 1.00 s 2.5% 100 other.c"));
    CU_ASSERT(says(text, "[unnamed code in solver] 2.00 s 5.0% 200"));
    CU_ASSERT(says(text, "[unknown code] 3.00 s"));
}

TEST(an_event_gets_a_column_and_a_table)
{
    sampled_init(&profile, false);
    CU_ASSERT(!says(example_report(&profile, plain), "Lines with most"));
    sampled_init(&profile, false);
    profile_add(&profile, ROWS_SAMPLING,
                &(struct sampling_row){0, "cpu", 0, "page-faults", 100, 0, UNKNOWN});
    struct sample_row row = sampled_row(STACK_PACK, 0, 0);
    row.event_samples = 12;
    row.events = 1200;
    sampled_add(&profile, row);
    const char *text = example_report(&profile, plain);
    CU_ASSERT(says(text, "exchange 0 0.0% 0 ~1,200 halo.c"));
    CU_ASSERT(says(text,
                   "Lines with most page-faults Where Function Self Share Samples page-faults "
                   "halo.c:70 exchange 0 0.0% 0 ~1,200"));
}

TEST(the_view_has_each_ranks_and_threads_part)
{
    sampled_init(&profile, false);
    const char *view = example_json(&profile);
    CU_ASSERT(says(view,
                   "\"file\": \"/src/norm.h\", \"line\": 4, \"function\": \"norm\", "
                   "\"module\": \"solver\", \"under\": null, \"self_s\": 6.0, \"samples\": 600, "
                   "\"events\": null, \"event_samples\": null, \"total_s\": null"));
    CU_ASSERT(says(view, "{ \"rank\": 1, \"self_s\": 3.0, \"samples\": 300,"));
    CU_ASSERT(says(view, "{ \"rank\": 1, \"thread\": 1, \"self_s\": 2.0, \"samples\": 200,"));
    CU_ASSERT(says(view, "\"tree\": null") && !says(view, "\"function\": \"main\""));
}

TEST(samples_are_null_only_if_sampling_did_not_run)
{
    example_init(&profile);
    profile_add(&profile, ROWS_SOURCES, &(struct source_row){"samples", "off", NULL, 3});
    CU_ASSERT(says(example_json(&profile), "\"samples\": null"));
    example_init(&profile);
    profile_add(&profile, ROWS_SOURCES, &(struct source_row){"samples", "measured", NULL, 3});
    const char *view = example_json(&profile);
    CU_ASSERT(says(view, "\"unsampled_s\": 26.0, \"states\": ["));
    CU_ASSERT(says(view, "\"functions\": [], \"lines\": [],"));
}

static struct spread spread_of_hottest(void)
{
    struct analysis analysis;
    example_analyse(&analysis, &profile);
    struct spread spread = analysis.samples.functions.items[0]->time;
    analysis_release(&analysis);
    profile_release(&profile);
    return spread;
}

static void init_with_ranks(int64_t ranks)
{
    sampled_init(&profile, false);
    profile_add(&profile, ROWS_JOB, &(struct job_row){.ranks = ranks, .end = "finalize"});
    for (int64_t rank = 3; rank < ranks; rank++) {
        example_add_rank(&profile, rank, "./solver");
        constructed_add_thread(&profile, &(struct thread_row){.rank = rank, .role = "main"},
                               (wide_int[TIME_STATE_COUNT]){[THREAD_USEFUL] = 8 * SECOND});
    }
}

TEST(a_rank_with_no_samples_is_no_zero_in_a_spread)
{
    init_with_ranks(4);
    struct spread spread = spread_of_hottest();
    CU_ASSERT(spread.ranks == 3 && spread.min == SECOND);
}

TEST(folded_ranks_enter_the_mean_and_never_set_the_maximum)
{
    init_with_ranks(100);
    for (int64_t rank = 3; rank < 100; rank++)
        sampled_add(&profile, sampled_row(STACK_FLUX, rank, 3));
    profile_normalize(&profile);
    profile_fold(&profile, 1);
    REQUIRE(profile_folded_ranks(&profile) > 0);
    struct spread spread = spread_of_hottest();
    CU_ASSERT(spread_mean(&spread) == 3 * SECOND && spread.ranks == 100);
    CU_ASSERT(spread.max == 7 * SECOND && spread.max_rank == 2 && spread.max_is_bound);
}
