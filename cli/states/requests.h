/* Passes a request to a job's processes on this host, through their state files. */
#ifndef MPIPROF_CLI_STATES_REQUESTS_H
#define MPIPROF_CLI_STATES_REQUESTS_H

#include "cli/states/jobs.h"
#include "common/profile/state/selective.h"

enum { REQUEST_TIMEOUT_S = 10 };

struct replies {
    size_t count; /* of the processes that did as asked */
    int dumps;    /* the highest number that one of them has given a dump */
};

/* Complains of the first process that fails. */
struct replies job_send_request(const struct found_job *job, enum control_request request);

#endif
