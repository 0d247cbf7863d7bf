#include "tests/unit/report/constructed.h"
#include "tests/unit/unit.h"

#include <math.h>

static bool is(double factor, double expected)
{
    return fabs(factor - expected) < 1e-12;
}

TEST(the_factors_of_a_hybrid_job_are_those_worked_out_on_paper)
{
    build_job(3, 2);
    built.ranks[2].host = "elm";
    /* Outside MPI for 9, 7 and 5 s. Each rank's two threads work for 6 s in all. */
    for (int64_t rank = 0; rank < 3; rank++) {
        wide_int(*threads)[TIME_STATE_COUNT] = built.state_ns[rank];
        threads[0][THREAD_MPI] = (1 + 2 * rank) * SECOND;
        threads[0][THREAD_USEFUL] = 4 * SECOND;
        threads[0][THREAD_OPENMP_WAIT] = (5 - 2 * rank) * SECOND;
        threads[1][THREAD_USEFUL] = 2 * SECOND;
        threads[1][THREAD_OPENMP_OVERHEAD] = SECOND;
        threads[1][THREAD_IDLE] = 7 * SECOND;
    }
    const double *factors = built_analysis()->efficiency.factors;
    CU_ASSERT(is(factors[EFFICIENCY_PARALLEL], 0.3));
    CU_ASSERT(is(factors[EFFICIENCY_MPI_LOAD_BALANCE], 7.0 / 9));
    CU_ASSERT(is(factors[EFFICIENCY_BETWEEN_HOSTS], 7.0 / 8));
    CU_ASSERT(is(factors[EFFICIENCY_WITHIN_HOSTS], 8.0 / 9));
    CU_ASSERT(is(factors[EFFICIENCY_MPI_COMMUNICATION], 0.9));
    CU_ASSERT(is(factors[EFFICIENCY_OPENMP_SERIAL], 30.0 / 42));
    CU_ASSERT(is(factors[EFFICIENCY_OPENMP_LOAD_BALANCE], 21.0 / 30));
    CU_ASSERT(is(factors[EFFICIENCY_OPENMP_SCHEDULING], 18.0 / 21));
}

static int64_t random_ns(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return *state >> 62 ? (int64_t)((*state >> 32) % SECOND) : 0;
}

TEST(whatever_the_ledgers_the_factors_multiply_out_and_none_exceeds_one)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        uint64_t state = seed;
        build_job(1 + (int)(seed % MOST_RANKS), 1 + (int)(seed / MOST_RANKS % MOST_THREADS));
        build_sources();
        for (int rank = 0; rank < built.job.ranks; rank++) {
            built.ranks[rank].host = random_ns(&state) % 2 ? "ash" : "elm";
            for (int thread = 0; thread < built.thread_count; thread++)
                for (int each = 0; each < TIME_STATE_COUNT; each++)
                    built.state_ns[rank][thread][each] =
                        random_ns(&state) + (each == THREAD_USEFUL);
        }
        const double *f = built_analysis()->efficiency.factors;
        for (int factor = 0; factor < EFFICIENCY_FACTOR_COUNT; factor++)
            CU_ASSERT(f[factor] > 0 && f[factor] <= 1);
        CU_ASSERT(is(f[EFFICIENCY_PARALLEL],
                     f[EFFICIENCY_MPI] * f[EFFICIENCY_OPENMP] * f[EFFICIENCY_ACTIVITY]));
        CU_ASSERT(is(f[EFFICIENCY_ACTIVITY], f[EFFICIENCY_IO] * f[EFFICIENCY_OFFLOAD] *
                                                 f[EFFICIENCY_BLOCKED] * f[EFFICIENCY_CPU_WAIT] *
                                                 f[EFFICIENCY_UNKNOWN]));
        CU_ASSERT(is(f[EFFICIENCY_MPI],
                     f[EFFICIENCY_MPI_LOAD_BALANCE] * f[EFFICIENCY_MPI_COMMUNICATION]));
        CU_ASSERT(is(f[EFFICIENCY_MPI_LOAD_BALANCE],
                     f[EFFICIENCY_BETWEEN_HOSTS] * f[EFFICIENCY_WITHIN_HOSTS]));
        CU_ASSERT(is(f[EFFICIENCY_OPENMP], f[EFFICIENCY_OPENMP_SERIAL] *
                                               f[EFFICIENCY_OPENMP_LOAD_BALANCE] *
                                               f[EFFICIENCY_OPENMP_SCHEDULING]));
    }
}

TEST(io_and_sleep_lower_the_activity_and_not_the_openmp_factor)
{
    build_job(2, 1);
    build_sources();
    build_state(0, 0, THREAD_IO, 4);
    build_state(1, 0, THREAD_BLOCKED, 2);
    build_state(1, 0, THREAD_MPI, 4);
    const double *factors = built_analysis()->efficiency.factors;
    CU_ASSERT(is(factors[EFFICIENCY_PARALLEL], 0.5) && is(factors[EFFICIENCY_MPI], 0.8));
    CU_ASSERT(is(factors[EFFICIENCY_OPENMP], 1) && is(factors[EFFICIENCY_ACTIVITY], 10.0 / 16));
    CU_ASSERT(is(factors[EFFICIENCY_IO], 12.0 / 16) && is(factors[EFFICIENCY_BLOCKED], 10.0 / 12));
}

TEST(a_profile_without_the_sources_has_no_activity)
{
    build_job(1, 1);
    const double *factors = built_analysis()->efficiency.factors;
    CU_ASSERT(is(factors[EFFICIENCY_PARALLEL], 1));
    for (int factor = EFFICIENCY_ACTIVITY; factor < EFFICIENCY_FACTOR_COUNT; factor++)
        CU_ASSERT(factors[factor] < 0);
}

TEST(helpers_count_only_where_they_work_in_place_of_the_main_thread)
{
    for (int main_sleeps = 0; main_sleeps <= 1; main_sleeps++) {
        build_job(1, 3);
        build_sources();
        built.threads[0][0].role = main_sleeps ? "other" : "main";
        built.threads[0][1].role = built.threads[0][2].role = "other";
        built.state_ns[0][0][THREAD_USEFUL] = main_sleeps ? SECOND / 100 : 10 * SECOND;
        build_state(0, 1, THREAD_IO, 2);
        built.state_ns[0][2][THREAD_USEFUL] = SECOND / 100;
        CU_ASSERT(
            is(built_analysis()->efficiency.factors[EFFICIENCY_PARALLEL], main_sleeps ? 0.8 : 1));
    }
}

TEST(with_no_time_there_is_no_efficiency)
{
    build_job(1, 1);
    built.state_ns[0][0][THREAD_USEFUL] = 0;
    CU_ASSERT(built_analysis()->efficiency.factors[EFFICIENCY_PARALLEL] < 0);
}
