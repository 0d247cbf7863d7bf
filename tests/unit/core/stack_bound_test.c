#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/samples/stack_bound.h"
#include "common/sources/samples/stacks.h"
#include "tests/unit/core/seeded_profile.h"
#include "tests/unit/unit.h"

#define MODULE "app"
enum { MAIN = 1, SOLVE, RESTART, WRITE, LEAF, UNUSED, FIRST_CALLER = 100 };
enum { LIGHT_STACKS = 2 * MOST_EXTRA_STACKS, LIGHT_NS = 1000, HEAVY_NS = 1000000 };

static int64_t add_frame(struct profile *profile, int64_t caller, int64_t offset)
{
    int64_t stack = (int64_t)stack_id(caller == UNKNOWN ? NO_STACK : (uint64_t)caller,
                                      hash_bytes(MODULE, strlen(MODULE)), (uint64_t)offset);
    profile_add(profile, ROWS_STACKS, &(struct stack_row){stack, caller, MODULE, offset});
    return stack;
}

static void add_sample(struct profile *profile, int64_t stack, int64_t rank, int64_t ns)
{
    profile_add(profile, ROWS_SAMPLES,
                &(struct sample_row){stack, "useful", .rank = rank, .samples = 1, .time_ns = ns});
}

/* A million folded ranks reach the leaf by many callers, and rank 0 alone by one more. Returns the
 * stack of that one. */
static int64_t take_job(struct profile *profile, int64_t light_stacks)
{
    enum { FOLDED = 1000000 };
    profile_init(profile);
    profile_add(profile, ROWS_RANKS, &(struct rank_row){.rank = OTHER_RANKS, .folded = FOLDED});
    int64_t top = add_frame(profile, UNKNOWN, MAIN), solve = add_frame(profile, top, SOLVE);
    for (int64_t index = 0; index < light_stacks; index++)
        add_sample(profile,
                   add_frame(profile, add_frame(profile, solve, FIRST_CALLER + index), LEAF),
                   OTHER_RANKS, (int64_t)LIGHT_NS * FOLDED);
    int64_t own =
        add_frame(profile, add_frame(profile, add_frame(profile, top, RESTART), WRITE), LEAF);
    add_sample(profile, own, 0, HEAVY_NS);
    profile_normalize(profile);
    return own;
}

TEST(light_stacks_lose_their_inner_callers_and_one_ranks_heavy_stack_stays)
{
    struct profile profile, once;
    int64_t own = take_job(&profile, LIGHT_STACKS);
    profile_cap_names(&profile);
    FOR_EACH_ROW (stack_row, stack, &profile, ROWS_STACKS)
        REQUIRE(stack->caller == UNKNOWN || stack_find(&profile, stack->caller));
    CU_ASSERT_EQUAL(profile.sets[ROWS_STACKS].count, 7);
    REQUIRE(profile.sets[ROWS_SAMPLES].count == 2);
    FOR_EACH_ROW (sample_row, sample, &profile, ROWS_SAMPLES) {
        const struct stack_row *leaf = stack_find(&profile, sample->stack);
        const struct stack_row *caller = stack_find(&profile, leaf->caller);
        CU_ASSERT_EQUAL(leaf->offset, LEAF);
        if (sample->rank == 0) {
            CU_ASSERT(sample->stack == own && sample->time_ns == HEAVY_NS);
        } else {
            CU_ASSERT(sample->samples == LIGHT_STACKS && !caller->module &&
                      stack_find(&profile, caller->caller)->offset == SOLVE);
        }
    }
    profile_init(&once);
    profile_merge(&once, &profile);
    profile_cap_names(&profile);
    CU_ASSERT(profiles_are_equal(&once, &profile));
    profile_release(&once);
    profile_release(&profile);
}

TEST(few_stacks_stay_whole_and_only_those_that_no_row_needs_go)
{
    struct profile profile, before;
    take_job(&before, 100);
    add_frame(&profile, take_job(&profile, 100), UNUSED);
    profile_normalize(&profile);
    profile_cap_names(&profile);
    CU_ASSERT(profiles_are_equal(&before, &profile));
    profile_release(&before);
    profile_release(&profile);
}

TEST(damaged_stacks_are_left_for_the_check_to_refuse)
{
    for (int64_t caller = 1; caller <= 2; caller++) {
        struct profile profile;
        take_job(&profile, 1);
        profile_add(&profile, ROWS_STACKS, &(struct stack_row){1, caller, MODULE, UNUSED});
        profile_normalize(&profile);
        profile_cap_names(&profile);
        CU_ASSERT_PTR_NOT_NULL(stack_find(&profile, 1));
        profile_release(&profile);
    }
}
