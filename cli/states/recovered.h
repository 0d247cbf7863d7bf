/* The profile of a job that is dead or still running, from its states. */
#ifndef MPIPROF_CLI_STATES_RECOVERED_H
#define MPIPROF_CLI_STATES_RECOVERED_H

#include "cli/states/jobs.h"
#include "common/core/output/destination.h"

struct recovered {
    struct profile profile;         /* normalized, with no locations yet */
    struct destination destination; /* the job's own */
};

/* Complains of each file that cannot be read, and clears its path. False if none can. The profile
 * is to be released either way. Does nothing to the processes. */
bool recovered_read(struct recovered *recovered, const struct found_job *job);

/* Writes the report to `output`, or for NULL where the job would have; that of a running job then
 * gets ".early" after its prefix. A job that is whole, and known to have ended, loses its files. */
bool recovered_report(const struct found_job *job, const char *output);

/* Writes a numbered report of a running job, beside where its own will be. */
bool recovered_dump(const struct found_job *job, int number);

/* The job's own destination, from its lowest rank. False if that cannot be read. */
bool job_destination(const struct found_job *job, struct destination *destination);

/* Removes the state files and snapshots of a job that has ended. */
void job_remove_files(const struct found_job *job);

/* The snapshots alone, once this host's writer has gone. Returns how many there were. */
size_t job_remove_snapshots(const struct found_job *job);

/* Removes any file of a process that has ended, and the notice or marker that it left. */
bool state_remove(const struct found_state *state);

#endif
