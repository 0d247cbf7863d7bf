/* A small job whose report can be worked out on paper, and ways to look at reports of it.
 *
 * Three ranks run for 10 s; rank 1 has a second thread. In seconds:
 *
 *     rank.thread  useful  MPI  OpenMP wait  idle    MPI_Recv at halo.c:88
 *     0.0          9       1                         1, from one address
 *     1.0          4       5    1                    2 + 3, from two addresses
 *     1.1          3                         7
 *     2.0          10                                never
 *
 * Rank 1's parallel region at flux.c:52 has 1 s of work on thread 0 and 3 s on thread 1. */
#ifndef MPIPROF_TESTS_UNIT_REPORT_EXAMPLE_H
#define MPIPROF_TESTS_UNIT_REPORT_EXAMPLE_H

#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/openmp/rows.h"
#include "report/tables/build.h"
#include "report/text/report.h"

#define SECOND ((wide_int)1000000000)
#define EXAMPLE_MODULE "ab12"

enum { AT_HALO = 0x100, AT_HALO_AGAIN = 0x180, AT_FLUX = 0x200, AT_NO_LINE = 0x300 };

/* Normalized. */
void example_init(struct profile *profile);

/* One timed call, on a rank's first thread. */
struct mpi_call_row example_call(const char *name, int64_t offset, int64_t rank, int64_t time_ns);

void example_add_rank(struct profile *profile, int64_t rank, const char *command);

/* Normalizes and checks the profile first. Aborts on failure. */
void example_analyse(struct analysis *analysis, struct profile *profile);

/* Of the analysis's table at that path. A field of an object is "holder.line". Aborts if there is
 * no such cell. */
size_t example_row_count(const struct analysis *analysis, const char *path);
struct cell example_cell(const struct analysis *analysis, const char *path, size_t index,
                         const char *field);

/* These release the profile. The report has every table. The text lasts until the next call. */
const char *example_report(struct profile *profile, struct text_options options);
const char *example_summary(struct profile *profile, struct text_options options);
const char *example_json(struct profile *profile);

/* Whether the text holds the words, if any run of spaces and line ends counts as one space. */
bool says(const char *text, const char *words);

size_t count_of_text(const char *text, const char *part);
size_t longest_line(const char *text);

#endif
