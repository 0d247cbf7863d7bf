/* One-sided calls. The origin sends what it reads from its own buffers, and receives what is
 * written to them. The target counts nothing, as it makes no call. */
#ifndef MPIPROF_BACKEND_RULES_ONE_SIDED_H
#define MPIPROF_BACKEND_RULES_ONE_SIDED_H

#include "libmpiprof/backend/counting.h"

void rule_put(const struct call *call, MPI_Count count, MPI_Datatype type, int target);
void rule_get(const struct call *call, MPI_Count count, MPI_Datatype type, int target);
void rule_fetch(const struct call *call, MPI_Count count, MPI_Datatype type, MPI_Count result_count,
                MPI_Datatype result_type, int target, MPI_Op op);
void rule_swap(const struct call *call, MPI_Datatype type, int target);

#endif
