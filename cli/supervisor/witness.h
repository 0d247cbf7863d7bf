/* A process that only shares the supervisor's process group. A signal does not say whether it was
 * sent to one process or to many, but if the witness got it too, then so did the command. */
#ifndef MPIPROF_CLI_SUPERVISOR_WITNESS_H
#define MPIPROF_CLI_SUPERVISOR_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid; /* -1 if it could not be started; it then gets nothing */
    int socket;
};

/* All signals must be blocked. If the supervisor is killed, the witness calls `last_act`. */
struct witness witness_start(char **arguments, void (*last_act)(void));

/* Takes the signal from the witness, if it has it or gets it in the next moment. */
bool witness_also_got(const struct witness *witness, int signal_number);

void witness_dismiss(const struct witness *witness);

#endif
