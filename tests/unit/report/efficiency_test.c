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
        struct thread_row *threads = built.threads[rank];
        threads[0].mpi_ns = (1 + 2 * rank) * SECOND;
        threads[0].useful_ns = 4 * SECOND;
        threads[0].openmp_wait_ns = (5 - 2 * rank) * SECOND;
        threads[1].useful_ns = 2 * SECOND;
        threads[1].openmp_overhead_ns = SECOND;
        threads[1].idle_ns = 7 * SECOND;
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
        for (int rank = 0; rank < built.job.ranks; rank++) {
            built.ranks[rank].host = random_ns(&state) % 2 ? "ash" : "elm";
            for (struct thread_row *row = built.threads[rank];
                 row < built.threads[rank] + built.thread_count; row++) {
                wide_int *states[] = {&row->useful_ns, &row->mpi_ns, &row->openmp_wait_ns,
                                      &row->openmp_overhead_ns, &row->idle_ns};
                for (size_t index = 0; index < COUNT_OF(states); index++)
                    *states[index] = random_ns(&state) + (index == 0);
            }
        }
        const double *f = built_analysis()->efficiency.factors;
        for (int factor = 0; factor < EFFICIENCY_FACTOR_COUNT; factor++)
            CU_ASSERT(f[factor] > 0 && f[factor] <= 1);
        CU_ASSERT(is(f[EFFICIENCY_PARALLEL], f[EFFICIENCY_MPI] * f[EFFICIENCY_OPENMP]));
        CU_ASSERT(is(f[EFFICIENCY_MPI],
                     f[EFFICIENCY_MPI_LOAD_BALANCE] * f[EFFICIENCY_MPI_COMMUNICATION]));
        CU_ASSERT(is(f[EFFICIENCY_MPI_LOAD_BALANCE],
                     f[EFFICIENCY_BETWEEN_HOSTS] * f[EFFICIENCY_WITHIN_HOSTS]));
        CU_ASSERT(is(f[EFFICIENCY_OPENMP], f[EFFICIENCY_OPENMP_SERIAL] *
                                               f[EFFICIENCY_OPENMP_LOAD_BALANCE] *
                                               f[EFFICIENCY_OPENMP_SCHEDULING]));
    }
}

TEST(with_no_time_there_is_no_efficiency)
{
    build_job(1, 1);
    built.threads[0][0].useful_ns = 0;
    CU_ASSERT(built_analysis()->efficiency.factors[EFFICIENCY_PARALLEL] < 0);
}
