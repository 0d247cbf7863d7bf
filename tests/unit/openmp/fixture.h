/* Recorders that belong to no real thread, so that a test can play events at times of its choice.
 */
#ifndef MPIPROF_TESTS_UNIT_OPENMP_FIXTURE_H
#define MPIPROF_TESTS_UNIT_OPENMP_FIXTURE_H

#include "libompprof/model/region.h"
#include "tests/unit/unit.h"

/* Addresses in no module. */
#define HERE ((const void *)0x1000)
#define THERE ((const void *)0x2000)
#define ELSEWHERE ((const void *)0x3000)

/* Its ledger starts at tick 0, and a clock read costs one tick. Aborts on failure. */
struct recorder *fixture_recorder(enum thread_state state);

/* Opens a region at HERE and starts its body on that thread, both at one moment. */
struct team *fixture_open(struct recorder *self, uint32_t threads, uint64_t now_ticks);

/* Up to the last switch. */
uint64_t ticks_in(const struct recorder *self, enum thread_state state);

#endif
