#include "report/analysis/derived.h"

#include "common/base/clock.h"

#include <string.h>

// clang-format off
const struct derivation derivations[DERIVATION_COUNT] = {
    {"instructions_per_cycle", "IPC", DERIVED_RATIO,
     {{"instructions", "cycles"}, {"PAPI_TOT_INS", "PAPI_TOT_CYC"},
      {"instructions", "PAPI_TOT_CYC"}, {"PAPI_TOT_INS", "cycles"}}},
    {"branch_miss_rate", "Branch miss", DERIVED_SHARE,
     {{"branch-misses", "branches"}, {"PAPI_BR_MSP", "PAPI_BR_INS"}}},
    {"cache_miss_rate", "Cache miss", DERIVED_SHARE, {{"cache-misses", "cache-references"}}},
    {"l1_miss_rate", "L1 miss", DERIVED_SHARE,
     {{"L1-dcache-load-misses", "L1-dcache-loads"}, {"PAPI_L1_DCM", "PAPI_L1_DCA"},
      {"PAPI_L1_DCM", "PAPI_LST_INS"}}},
    {"l2_miss_rate", "L2 miss", DERIVED_SHARE,
     {{"PAPI_L2_TCM", "PAPI_L2_TCA"}, {"PAPI_L2_DCM", "PAPI_L2_DCA"}}},
    {"last_level_miss_rate", "LLC miss", DERIVED_SHARE,
     {{"LLC-load-misses", "LLC-loads"}, {"PAPI_L3_TCM", "PAPI_L3_TCA"}}},
    {"flops_per_s", "FLOP/s", DERIVED_RATE, {{"PAPI_FP_OPS"}}},
    {"double_flops_per_s", "Double FLOP/s", DERIVED_RATE, {{"PAPI_DP_OPS"}}},
    {"single_flops_per_s", "Single FLOP/s", DERIVED_RATE, {{"PAPI_SP_OPS"}}},
};
// clang-format on

static struct counter_row count_named(const struct counter_analysis *counters,
                                      const struct counted_scope *scope, const char *name)
{
    for (size_t number = 0; number < counters->name_count; number++)
        if (strcmp(counters->names[number], name) == 0 && scope->counts[number])
            return *scope->counts[number];
    return (struct counter_row){.count = UNKNOWN};
}

struct derived derive(const struct derivation *derivation, const struct counter_analysis *counters,
                      const struct counted_scope *scope)
{
    for (size_t index = 0; index < MOST_FORMULAS && derivation->formulas[index][0]; index++) {
        const char *const *names = derivation->formulas[index];
        struct counter_row above = count_named(counters, scope, names[0]);
        struct counter_row below = names[1] ? count_named(counters, scope, names[1])
                                            : (struct counter_row){.count = scope->elapsed_ns};
        if (above.count != UNKNOWN && below.count > 0)
            return (struct derived){true, above.scaled > 0 || below.scaled > 0,
                                    (double)above.count / (double)below.count *
                                        (names[1] ? 1 : (double)NS_PER_S)};
    }
    return (struct derived){0};
}
