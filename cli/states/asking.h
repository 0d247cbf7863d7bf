/* Puts a request to a job's running processes, through their state files. */
#ifndef MPIPROF_CLI_STATES_ASKING_H
#define MPIPROF_CLI_STATES_ASKING_H

#include "cli/states/survey.h"
#include "common/profile/state/window.h"

struct answers {
    size_t count; /* of the processes that did as asked */
    int dumps;    /* the highest number that one of them has given a dump */
};

/* Waits a few seconds at most, and complains of the first process that fails. */
struct answers job_ask(const struct found_job *job, enum window_request request);

#endif
