/* What a trace keeps with a communicator and with a request. Only a traced job uses these. */
#ifndef MPIPROF_BACKEND_TRACE_TRACED_H
#define MPIPROF_BACKEND_TRACE_TRACED_H

#include <stdbool.h>
#include <stdint.h>

struct traced_communicator {
    _Atomic uint64_t number; /* 0 until it has one; see identity.h */
    uint64_t collectives, children;
    int32_t first_peer;        /* where its peers begin, among the members of both its groups */
    struct trace_group *group; /* or NULL */
};

enum { PART_SEND = 1, PART_RECEIVE = 2, PART_COLLECTIVE = 4, PART_TRANSFER = 8 };

struct traced_request {
    uint64_t number; /* of its latest start; 0 if that was not traced */
    struct communicator *communicator;
    uint64_t communicator_number;
    uint64_t to, from; /* each as in FIELD_PEER_AND_TAG; a collective has the first */
    uint64_t bytes[2];
    uint64_t instance;
    int32_t first_peer;
    uint8_t parts;
    bool may_be_cancelled;
};

#endif
