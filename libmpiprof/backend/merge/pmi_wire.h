/* Requests in the wire protocols of PMI-1 and PMI-2, on a connection that the MPI has opened and
 * is not using at that moment. Each reads its whole reply, and no more. */
#ifndef MPIPROF_BACKEND_MERGE_PMI_WIRE_H
#define MPIPROF_BACKEND_MERGE_PMI_WIRE_H

#include <stdbool.h>
#include <stddef.h>

struct pmi_connection {
    int socket;
    int version;
    char kvs_name[257]; /* PMI-1's name for the job's store; "" until it has been asked for */
};

/* If the text starts with a request for a fence of the whole job, its version of PMI; else 0. */
int pmi_fence_version(const char *request);

bool pmi_put(struct pmi_connection *connection, const char *key);
bool pmi_has(struct pmi_connection *connection, const char *key);

/* False at once for PMI-2, whose fence need not wait. `meanwhile` may be NULL. */
bool pmi_barrier(const struct pmi_connection *connection, void (*meanwhile)(void));

/* Sends all the bytes, also on a socket that does not block. It raises no SIGPIPE. */
bool pmi_send(int socket, const char *bytes, size_t count);

#endif
