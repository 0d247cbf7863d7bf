/* A process that only shares the supervisor's process group. A signal does not say whether it was
 * sent to one process or to many, but if the sentinel got it too, then so did the command. */
#ifndef MPIPROF_CLI_SUPERVISOR_SENTINEL_H
#define MPIPROF_CLI_SUPERVISOR_SENTINEL_H

#include <stdbool.h>
#include <sys/types.h>

struct sentinel {
    pid_t pid; /* -1 if it could not be started; it then gets nothing */
    int socket;
};

/* All signals must be blocked. If the supervisor is killed, the sentinel calls
 * `on_supervisor_death`. */
struct sentinel sentinel_start(char **arguments, void (*on_supervisor_death)(void));

/* Takes the signal from the sentinel, if it has it or gets it in the next moment. */
bool sentinel_also_got(const struct sentinel *sentinel, int signal_number);

void sentinel_stop(const struct sentinel *sentinel);

#endif
