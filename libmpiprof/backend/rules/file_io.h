/* MPI-IO. Bytes written count as sent and bytes read as received: as many as the status shows, so
 * a read that meets the end of the file counts what it got. */
#ifndef MPIPROF_BACKEND_RULES_FILE_IO_H
#define MPIPROF_BACKEND_RULES_FILE_IO_H

#include "libmpiprof/backend/counting.h"

/* These run before a collective call. */
void rule_arriving(const struct call *call);
void rule_closing(const struct call *call, const MPI_File *file);

void rule_opened(const struct call *call, MPI_Comm comm, const char *path, const MPI_File *file);
void rule_closed(const struct call *call);

/* A collective call that moves no data. */
void rule_on_file(const struct call *call, MPI_File file);

void rule_access(const struct call *call, enum direction direction, MPI_File file, MPI_Count count,
                 MPI_Datatype type, const MPI_Status *status);
void rule_post_access(const struct call *call, enum direction direction, MPI_File file,
                      MPI_Count count, MPI_Datatype type);

/* A split collective's bytes go to the site that began it. */
void rule_begin_access(const struct call *call, enum direction direction, MPI_File file,
                       MPI_Count count, MPI_Datatype type);
void rule_end_access(const struct call *call, enum direction direction, MPI_File file,
                     const MPI_Status *status);

/* Its time is part of the file's writing time. */
void rule_flush(const struct call *call, MPI_File file);

#endif
