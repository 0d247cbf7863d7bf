#include "common/profile/checks/invariants.h"
#include "tests/unit/report/sampled.h"
#include "tests/unit/unit.h"

#include <string.h>

static const struct text_options plain = {.saved_as = "run.json"};
static struct profile profile;

TEST(the_tree_starts_at_main_and_has_waits_as_leaves)
{
    sampled_init(&profile, true);
    const char *text = example_report(&profile, plain);
    CU_ASSERT_PTR_NOT_NULL(strstr(text, "Call tree\n"
                                        " Total  Share    Self  Waiting  Function\n"
                                        "17.0 s  42.5%           1.00 s  main\n"
                                        "15.0 s  37.5%  9.00 s             flux\n"
                                        "6.00 s  15.0%  6.00 s               norm\n"
                                        "2.00 s   5.0%           1.00 s    exchange\n"
                                        "2.00 s   5.0%  2.00 s               memcpy\n"
                                        "                        1.00 s      [MPI_Recv]\n"
                                        "                        4.00 s  [OpenMP idle]\n"));
}

TEST(the_graph_has_callers_above_and_callees_below)
{
    sampled_init(&profile, true);
    CU_ASSERT(says(example_report(&profile, plain),
                   "15.0 s 37.5% 9.00 s from main 15.0 s 37.5% 9.00 s flux "
                   "6.00 s 15.0% 6.00 s calls norm"));
}

/* main > odd > even > odd > even, with a second in each. */
static void add_recursion(void)
{
    for (int64_t level = 0; level < 4; level++) {
        int64_t stack = STACK_FIRST_FREE + level;
        sampled_add_stack(&profile, stack, level ? stack - 1 : STACK_MAIN,
                          level % 2 ? "even" : "odd", "/src/parity.c", 1 + level % 2);
        sampled_add(&profile, sampled_row(stack, level ? 2 : 0, 1));
    }
}

TEST(recursion_counts_once)
{
    sampled_init(&profile, true);
    add_recursion();
    const char *text = example_report(&profile, plain);
    CU_ASSERT(says(text, "odd 2.00 s 5.0% 200 4.00 s parity.c"));
    CU_ASSERT(says(text, "even 2.00 s 5.0% 200 3.00 s parity.c"));
    CU_ASSERT(says(text, "4.00 s 10.0% 1.00 s from main 2.00 s 5.0% 1.00 s from even "
                         "4.00 s 10.0% 2.00 s odd 3.00 s 7.5% 2.00 s calls even"));
}

TEST(a_site_in_a_helper_is_split_by_its_callers)
{
    sampled_init(&profile, true);
    sampled_add_stack(&profile, STACK_FIRST_FREE, STACK_FLUX, "exchange", "/src/halo.c", 88);
    for (int64_t rank = 1; rank <= 2; rank++)
        profile_add(&profile, ROWS_MPI_CALLERS,
                    &(struct caller_row){"MPI_Recv", EXAMPLE_MODULE, AT_HALO_AGAIN,
                                         STACK_FIRST_FREE, rank, 4, 2, 2 * SECOND, 0});
    CU_ASSERT(
        says(example_report(&profile, plain),
             "MPI_Recv halo.c:88 ~4.00 s ~8 flux (flux.c:60) flux (flux.c:52) main (main.c:9) "
             "MPI_Recv halo.c:88 1.00 s 1 main (main.c:9)"));
}

TEST(the_view_has_totals_the_tree_and_arcs)
{
    sampled_init(&profile, true);
    const char *view = example_json(&profile);
    CU_ASSERT(says(view, "\"function\": \"main\", \"file\": \"/src/main.c\", \"module\": "
                         "\"solver\", \"under\": null, "
                         "\"self_s\": 0.0, \"samples\": 0, \"events\": null, "
                         "\"event_samples\": null, \"total_s\": 17.0, \"waiting_s\": 1.0"));
    CU_ASSERT(says(view,
                   "\"depth\": 2, \"parent\": 3, \"function\": \"[MPI_Recv]\", \"file\": null, "
                   "\"module\": null, \"under\": null, \"wait\": true"));
    CU_ASSERT_EQUAL(count_of_text(view, "\"callee\""), 5);
    CU_ASSERT(
        says(view, "\"estimated\": false, \"stack\": [ { \"file\": \"/src/main.c\", \"line\": 9,"));
}

static void add_chain(int64_t depth)
{
    for (int64_t stack = STACK_FIRST_FREE; stack < STACK_FIRST_FREE + depth; stack++)
        sampled_add_stack(&profile, stack, stack > STACK_FIRST_FREE ? stack - 1 : UNKNOWN,
                          stack % 2 ? "a_function_with_a_name_that_is_too_long_for_its_column"
                                    : "b",
                          "/src/deep.c", 1);
    struct thread_state_row work = thread_state_row_of(0, 0, THREAD_USEFUL, 30 * SECOND);
    profile_add(&profile, ROWS_THREAD_STATES, &work);
    sampled_add(&profile, sampled_row(STACK_FIRST_FREE + depth - 1, 0, 30));
}

TEST(the_deepest_stack_fits_the_page)
{
    sampled_init(&profile, true);
    add_chain(STACK_DEPTH_LIMIT);
    const char *text = example_report(&profile, plain);
    CU_ASSERT(says(text, "49: b") || says(text, "48: b"));
    CU_ASSERT(longest_line(text) <= 100);
}

static bool is_refused_because(const char *words)
{
    char problem[256];
    profile_normalize(&profile);
    bool refused = !profile_check(&profile, problem, sizeof problem) && strstr(problem, words);
    profile_release(&profile);
    return refused;
}

TEST(a_stack_that_never_ends_is_refused)
{
    sampled_init(&profile, true);
    add_chain(STACK_DEPTH_LIMIT + 1);
    CU_ASSERT(is_refused_because("deeper than"));
    sampled_init(&profile, true);
    sampled_add_stack(&profile, 1, 2, "a", "a.c", 1);
    sampled_add_stack(&profile, 2, 3, "a", "a.c", 1);
    sampled_add_stack(&profile, 3, 2, "a", "a.c", 1);
    CU_ASSERT(is_refused_because("among its own callers"));
    sampled_init(&profile, true);
    profile_add(&profile, ROWS_FRAMES,
                &(struct frame_row){.module = "m", .depth = INLINE_DEPTH_LIMIT});
    CU_ASSERT(is_refused_because("chain of inlined calls"));
}

TEST(a_stack_or_state_that_does_not_exist_is_refused)
{
    sampled_init(&profile, true);
    sampled_add_stack(&profile, 1, 2, "a", "a.c", 1);
    CU_ASSERT(is_refused_because("a stack's caller is not listed"));
    sampled_init(&profile, true);
    sampled_add(&profile, sampled_row(1, 0, 1));
    CU_ASSERT(is_refused_because("a sample names a stack"));
    sampled_init(&profile, true);
    profile_add(&profile, ROWS_MPI_CALLERS, &(struct caller_row){.name = "MPI_Send", .stack = 1});
    CU_ASSERT(is_refused_because("caller names a stack"));
    sampled_init(&profile, true);
    sampled_add(&profile, (struct sample_row){.stack = UNKNOWN, .state = "asleep"});
    CU_ASSERT(is_refused_because("state"));
}
