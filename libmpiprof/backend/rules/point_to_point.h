/* Messages between two ranks. What is sent counts when it is posted. What is received is what a
 * status shows, at the site that posted the receive. MPI_PROC_NULL moves nothing. */
#ifndef MPIPROF_BACKEND_RULES_POINT_TO_POINT_H
#define MPIPROF_BACKEND_RULES_POINT_TO_POINT_H

#include "libmpiprof/backend/requests.h"

void rule_send(const struct call *call, MPI_Count count, MPI_Datatype type, int dest,
               MPI_Comm comm);
void rule_receive(const struct call *call, const MPI_Status *status, MPI_Comm comm);
void rule_post_receive(const struct call *call, MPI_Count count, MPI_Datatype type, int source,
                       MPI_Comm comm);
void rule_send_receive(const struct call *call, MPI_Count count, MPI_Datatype type, int dest,
                       const MPI_Status *status, MPI_Comm comm);
void rule_post_send_receive(const struct call *call, MPI_Count count, MPI_Datatype type, int dest,
                            MPI_Count receive_count, MPI_Datatype receive_type, int source,
                            MPI_Comm comm);

/* Partitioned calls: all the parts are one message, whose size both sides must state exactly. */
void rule_send_parts(const struct call *call, int parts, MPI_Count count, MPI_Datatype type,
                     int dest, MPI_Comm comm);
void rule_receive_parts(const struct call *call, int parts, MPI_Count count, MPI_Datatype type,
                        int source, MPI_Comm comm);

/* Matched probes. `found` is NULL for the probe that waits. take_message runs before its call. */
void rule_match(const struct call *call, const int *found, const MPI_Message *message,
                MPI_Comm comm);
void rule_take_message(struct call *call, const MPI_Message *message);
void rule_receive_matched(const struct call *call, const MPI_Status *status);
void rule_post_matched(const struct call *call, MPI_Count count, MPI_Datatype type);

/* Persistent requests of every kind. */
void rule_start(const struct call *call, int count, const MPI_Request *requests);

#endif
