/* Sends a start, stop, reset or dump request to a job's running processes, through their state
 * files. */
#ifndef MPIPROF_CLI_STATES_SEND_REQUEST_H
#define MPIPROF_CLI_STATES_SEND_REQUEST_H

#include "cli/states/scan.h"
#include "common/profile/state/selective.h"

struct replies {
    size_t count; /* of the processes that did as asked */
    int dumps;    /* the highest number that one of them has given a dump */
};

/* Waits a few seconds at most, and complains of the first process that fails. */
struct replies job_send_request(const struct found_job *job, enum control_request request);

#endif
