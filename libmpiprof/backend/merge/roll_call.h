/* Finds out which ranks have the profiler, and brings them together for the merge.
 *
 * A rank that never joins the merge looks just like one that is still computing, and a message to
 * it could be taken by the program's own wildcard receive. So each rank signs in when MPI starts:
 * in the launcher's store, or failing that in a folder. Only a rank that is known to have signed is
 * ever sent a message or waited for. */
#ifndef MPIPROF_BACKEND_MERGE_ROLL_CALL_H
#define MPIPROF_BACKEND_MERGE_ROLL_CALL_H

#include "libmpiprof/backend/abi.h"

/* Call around an MPI_Init that is the process's first start of MPI. Both keep errno. */
void roll_call_before_init(void);
void roll_call_after_init(bool succeeded);

/* Call instead if a session is the first, with the group of all the job's processes. */
void roll_call_after_session_init(MPI_Group processes);

/* Call as the last session is closed. All ranks get the same answer. If they come apart, one may be
 * about to open another session, in which it needs this rank. Nor can MPI be kept open for later,
 * as Hydra ends the job if such a rank leaves by _exit(). See gather_through_folder(). */
enum sessions_end { SESSIONS_CANNOT_MEET, SESSIONS_END_TOGETHER, SESSIONS_END_APART };
enum sessions_end roll_call_end_sessions(void);

/* Each waits for the ranks that take part, however late, and returns a private communicator of
 * them, in the order of the job, that returns its errors. MPI_COMM_NULL if they cannot meet. */
MPI_Comm roll_call_assemble_world(void);
MPI_Comm roll_call_assemble_sessions(MPI_Group processes);

/* Call last, after roll_call_assemble_world() and the merge. */
void roll_call_dismiss(void);

#endif
