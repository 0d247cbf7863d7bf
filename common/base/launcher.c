#include "common/base/launcher.h"

#include <stdlib.h>
#include <string.h>

static const char *first_set(const char *const *names, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        const char *value = getenv(names[index]);
        if (value && *value)
            return value;
    }
    return NULL;
}

bool launcher_is_first_process(void)
{
    /* Slurm's comes last: ranks that mpirun starts inherit the batch script's. */
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                        "SLURM_PROCID"};
    const char *rank = first_set(names, COUNT_OF(names));
    return !rank || strcmp(rank, "0") == 0;
}

const char *launcher_job_id(void)
{
    static const char *const names[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"};
    return first_set(names, COUNT_OF(names));
}

bool launcher_has_name_service(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS"};
    return first_set(names, COUNT_OF(names)) != NULL;
}
