/* The job of example.h, with samples of 10 ms. In seconds:
 *
 *     rank.thread  stack                                      state   time
 *     0.0          main > flux > norm (inlined) at norm.h:4   useful  3
 *     0.0          main > flux at flux.c:60                   useful  1
 *     0.0          main > exchange (halo.c:70) > memcpy       useful  2
 *     0.0          main > exchange (halo.c:88)                mpi     1
 *     1.0          main > flux > norm                         useful  1, in the region
 *     1.1          main > flux > norm                         useful  2, in the region
 *     1.1          main > flux at flux.c:60                   useful  1, in the region
 *     1.1                                                     idle    4
 *     2.0          main > flux at flux.c:60                   useful  7
 *
 * main() is called by the C library, and flux() opens the region that its samples are in. */
#ifndef MPIPROF_TESTS_UNIT_REPORT_SAMPLED_H
#define MPIPROF_TESTS_UNIT_REPORT_SAMPLED_H

#include "common/sources/samples/rows.h"
#include "tests/unit/report/example.h"

#define LIBC_MODULE "cd34"

/* Each is also the offset of its innermost frame. */
enum {
    STACK_START = 0x1000,
    STACK_MAIN,
    STACK_REGION,
    STACK_NORM,
    STACK_FLUX,
    STACK_PACK,
    STACK_MEMCPY,
    STACK_RECV,
    STACK_FIRST_FREE
};

void sampled_init(struct profile *profile, bool whole_stacks);

/* A stack whose innermost frame is on a line of a function of the program. */
void sampled_add_stack(struct profile *profile, int64_t stack, int64_t caller, const char *function,
                       const char *file, int64_t line);

/* Of useful work, outside any region. */
struct sample_row sampled_row(int64_t stack, int64_t rank, int64_t seconds);
void sampled_add(struct profile *profile, struct sample_row row);

#endif
