/* Groups of cells that the tables of several subjects share. */
#ifndef MPIPROF_REPORT_TABLES_CELLS_H
#define MPIPROF_REPORT_TABLES_CELLS_H

#include "report/analysis/analysis.h"
#include "report/base/figures.h"
#include "report/tables/table.h"

/* For scripts: file, line, function, module, offset and under. */
void put_place_fields(struct table_row *row, const struct source_place *place);

/* The row's own place, as a key: "halo.c:88" for people, and its fields for scripts. */
void put_place(struct table_row *row, const char *heading, const struct source_place *place);

/* The same, but people read "(other)" in the row that the sites with no place share. */
void put_site(struct table_row *row, const char *heading, const struct source_place *place);

/* For people, unless the place itself reads as its function. */
void put_site_function(struct table_row *row, const struct source_place *place, bool starts_block);

void put_rank_and_thread(struct table_row *row, int64_t rank, int64_t thread);

/* A spread over ranks: its least, mean and greatest figures, and whose they are. `figure` gives
 * their type, whether they are estimates and start a block, and the field of the object that
 * scripts get. */
void put_spread(struct table_row *row, const struct spread *spread, struct cell figure);
#define TIME_SPREAD .field = "over_ranks", .type = CELL_TIME

/* Each state's time in a part of the job. People see those in `shown`. */
void put_states(struct table_row *row, const struct job_summary *job, const struct time_split *time,
                state_set shown);

/* For scripts: how much of the time in MPI, OpenMP, I/O and offload was with no core. */
void put_cpu_waits(struct table_row *row, const struct time_split *time);

/* For scripts: each state's time, and their sum. */
void put_time_split(struct table_row *row, const struct time_split *time);

/* Each factor. People see only the main ones. */
void put_efficiency(struct table_row *row, const struct efficiency *efficiency, bool estimated);

#endif
