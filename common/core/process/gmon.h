/* Keeps the ranks of a program that was built with -pg from all writing one gmon.out. */
#ifndef MPIPROF_CORE_GMON_H
#define MPIPROF_CORE_GMON_H

/* If there are several ranks, this one's file will be gmon.out.rankRANK.PID, unless the user has
 * set GMON_OUT_PREFIX. */
void gmon_name_for_rank(int rank, int ranks);

#endif
