/* The records in which a thread counts its use of OpenMP. */
#ifndef MPIPROF_PROFILE_OPENMP_RECORDS_H
#define MPIPROF_PROFILE_OPENMP_RECORDS_H

#include "common/profile/records.h"

struct construct_record {
    struct site_label label;
    uint64_t count;
    uint64_t time_ticks;
    uint64_t work_ticks;
    uint64_t wait_ticks;
};

#endif
