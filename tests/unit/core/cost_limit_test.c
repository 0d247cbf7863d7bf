#include "common/base/hash.h"
#include "common/sources/samples/cost_limit.h"
#include "tests/unit/unit.h"

enum { SIGNALS = 1000000, PERIOD_NS = 4000000 };

TEST(samples_within_the_allowance_are_all_taken)
{
    struct cost_limit limit = {0};
    for (int signal = 0; signal < SIGNALS; signal++) {
        REQUIRE(cost_limit_admit(&limit, PERIOD_NS) == PERIOD_NS);
        cost_limit_charge(&limit, signal % 10 ? ALLOWED_SAMPLE_NS / 2 : 5 * ALLOWED_SAMPLE_NS);
    }
}

TEST(dear_stacks_cost_one_per_cent_and_keep_their_share_of_the_time)
{
    struct cost_limit limit = {0};
    uint64_t cost_ns = 0, times_ns[2] = {0};
    for (uint64_t signal = 0; signal < SIGNALS; signal++) {
        bool is_deep = hash_add(hash_add(0, signal), 1) >> 62 == 0;
        uint64_t time_ns = cost_limit_admit(&limit, PERIOD_NS);
        uint64_t own_ns = !time_ns ? 0 : is_deep ? 1000000 : 5000;
        cost_limit_charge(&limit, own_ns);
        cost_ns += own_ns;
        times_ns[is_deep] += time_ns;
    }
    double whole_ns = (double)SIGNALS * PERIOD_NS;
    CU_ASSERT_EQUAL(times_ns[0] + times_ns[1] + limit.put_off_ns, (uint64_t)SIGNALS * PERIOD_NS);
    CU_ASSERT_DOUBLE_EQUAL((double)cost_ns / whole_ns, 0.01, 0.0001);
    CU_ASSERT_DOUBLE_EQUAL((double)times_ns[1] / whole_ns, 0.25, 0.01);
}
