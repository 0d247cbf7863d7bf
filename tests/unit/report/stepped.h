/* Acts out an MPI job, call by call, and gives its profile with the bins that it would have.
 * Each rank has one thread and a clock of its own. Times are in milliseconds. */
#ifndef MPIPROF_TESTS_UNIT_REPORT_STEPPED_H
#define MPIPROF_TESTS_UNIT_REPORT_STEPPED_H

#include "report/findings/findings.h"
#include "tests/unit/report/example.h"

enum { EVERY_RANK = -1 };

/* Ends the life of the last job, and of its analyses. */
void stepped_begin(int ranks, uint64_t seed);

/* From 0 to 1. */
double stepped_random(void);

/* From now on, other jobs take so much of each rank's core, in turns of some milliseconds. */
void stepped_share_cores(double taken);

/* The stack of a line of job.c, or with line 0 that of a stripped library's function. Only the
 * stack of main() has no caller, which is UNKNOWN. */
int64_t stepped_stack(int64_t caller, const char *function, int line);

void stepped_work(int rank, int64_t stack, double ms);
void stepped_sleep(int rank, int64_t stack, double ms);
void stepped_write(int rank, int64_t stack, double ms, int64_t bytes);

/* All ranks call MPI_Allreduce, which takes so long once the last has come. */
void stepped_meet(int64_t stack, double ms);

/* One rank calls it on a communicator of its own. */
void stepped_call_alone(int rank, int64_t stack, double ms);

/* No rank has a core for so long. */
void stepped_stall(double ms);

/* So much of each rank's time in MPI was spent with no core. No bin has that. */
void stepped_lack_core_in_mpi(double ms);

/* The profile is stopped on all ranks for so long. */
void stepped_stop(double ms);

/* The rank's last call, which does not return. The others are outside MPI unless they have one. */
void stepped_wait_for_ever(int rank, int64_t stack, int peer, double ms);

/* In place of "finalize". */
void stepped_end_as(const char *end);

/* The rank's resident memory at each moment. */
void stepped_memory(int rank, double (*mib)(double seconds));

/* On rank 0. */
int64_t stepped_now_ns(void);

/* Ends the job. */
const struct analysis *stepped_analysis(void);

/* With its findings. It lasts until the next call. NULL if it was refused. */
const struct analysis *stepped_stretch(int64_t from_ns, int64_t to_ns);

/* The same for the coarse bins of that stretch, as the command has them for sites and findings. */
const struct analysis *stepped_sites_of_stretch(int64_t from_ns, int64_t to_ns);

/* The first of that kind, or NULL. */
const struct finding *finding_of_kind(const struct analysis *analysis, const char *kind);

/* The whole text report. It lasts until the next call. */
const char *text_of(const struct analysis *analysis);

#endif
