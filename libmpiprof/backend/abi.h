/* The one MPI that a back end is built for: its mpi.h, and what that header does not promise.
 * A back end links to no MPI. It calls the program's own, through REAL(). */
#ifndef MPIPROF_BACKEND_ABI_H
#define MPIPROF_BACKEND_ABI_H

#include "common/base/table.h"
#include "libmpiprof/binding.h"

#if defined STANDARD_ABI
#include "libmpiprof/backend/standard_abi.h"
#else
#include <mpi.h>
#endif

/* MPICH, and the MPIs made from it: a handle's top two bits say how its object is stored. */
#define IS_BUILT_IN(handle) ((unsigned)(handle) >> 30 == 1)

extern struct mpi_library mpi_library __attribute__((visibility("hidden")));

/* The MPI's own PMPI_name, which no tool sees. */
#define REAL(name) ((__typeof__(PMPI_##name) *)mpi_library.pmpi[FUNCTION_##name])

/* Copies what the front library found. False if something needed is missing. */
bool abi_open(const struct mpi_library *library);

#if defined OPEN_MPI

/* Open MPI's handles are the addresses of its variables, which are looked up at run time. */
#define OPEN_MPI_VARIABLES(X)                                                                      \
    X(ompi_mpi_comm_world)                                                                         \
    X(ompi_mpi_comm_self)                                                                          \
    X(ompi_mpi_comm_null)                                                                          \
    X(ompi_mpi_byte)                                                                               \
    X(ompi_mpi_int)                                                                                \
    X(ompi_mpi_op_no_op)                                                                           \
    X(ompi_mpi_info_null)                                                                          \
    X(ompi_mpi_errors_return)                                                                      \
    X(ompi_message_no_proc)                                                                        \
    X(ompi_request_null)                                                                           \
    X(ompi_request_empty)

struct open_mpi_variables {
#define DECLARE_VARIABLE(name) void *(name);
    OPEN_MPI_VARIABLES(DECLARE_VARIABLE)
};
extern struct open_mpi_variables open_mpi __attribute__((visibility("hidden")));

#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)open_mpi.global)

typedef void *abi_session;

enum { ABI_ISENDRECV_SETS_STATUS = true };

/* A status is read directly: MPI_Get_count would cost two more calls, and stops at 2 GiB. */
ALWAYS_INLINE uint64_t abi_status_bytes(const MPI_Status *status)
{
    return status->_ucount;
}

ALWAYS_INLINE bool abi_status_cancelled(const MPI_Status *status)
{
    return status->_cancelled;
}

/* Whether this is the handle that all operations share which were complete from the start. */
ALWAYS_INLINE bool abi_request_is_shared(MPI_Request request)
{
    return request == open_mpi.ompi_request_empty;
}

static inline bool abi_type_is_predefined(MPI_Datatype type)
{
    int integers, addresses, types, combiner = MPI_UNDEFINED;
    REAL(Type_get_envelope)(type, &integers, &addresses, &types, &combiner);
    return combiner == MPI_COMBINER_NAMED;
}

#elif defined STANDARD_ABI

/* What the standard leaves to the MPI behind it. Where that is unknown, the back end takes the same
 * precautions as for MPICH. */
struct implementation {
    bool is_mpich;
    MPI_Request empty_request; /* Open MPI's; otherwise NULL */
};
extern struct implementation implementation __attribute__((visibility("hidden")));

typedef void *abi_session;

enum { ABI_ISENDRECV_SETS_STATUS = false };

/* Each MPI lays out the rest of a status in its own way. */
ALWAYS_INLINE uint64_t abi_status_bytes(const MPI_Status *status)
{
    MPI_Count bytes = 0;
    REAL(Get_count_c)(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

ALWAYS_INLINE bool abi_status_cancelled(const MPI_Status *status)
{
    int cancelled = 0;
    REAL(Test_cancelled)(status, &cancelled);
    return cancelled;
}

/* MPICH's request is the address of an object that starts with its handle of the other ABI. That
 * stays readable after the request has ended, when MPI_Request_toint may no longer be asked. */
ALWAYS_INLINE bool abi_request_is_shared(MPI_Request request)
{
    if (!implementation.is_mpich)
        return request == implementation.empty_request;
    return (uintptr_t)request >= PREDEFINED_HANDLES_END && IS_BUILT_IN(*(const int *)request);
}

static inline bool abi_type_is_predefined(MPI_Datatype type)
{
    return (uintptr_t)type < PREDEFINED_HANDLES_END;
}

#else /* MPICH */

typedef int abi_session;

/* MPICH 4.0 leaves in that status whatever an earlier request did. */
enum { ABI_ISENDRECV_SETS_STATUS = false };

ALWAYS_INLINE uint64_t abi_status_bytes(const MPI_Status *status)
{
    uint64_t high = (unsigned)status->count_hi_and_cancelled >> 1;
    return high << 32 | (unsigned)status->count_lo;
}

ALWAYS_INLINE bool abi_status_cancelled(const MPI_Status *status)
{
    return status->count_hi_and_cancelled & 1;
}

ALWAYS_INLINE bool abi_request_is_shared(MPI_Request request)
{
    return IS_BUILT_IN(request);
}

/* Not MPI_Type_get_envelope, which raises an error for a type made with large counts. */
static inline bool abi_type_is_predefined(MPI_Datatype type)
{
    return IS_BUILT_IN(type);
}

#endif

/* A handle of any kind as a table's key: an int in MPICH, and otherwise a pointer. */
#define HANDLE_KEY(handle) ((uint64_t)(uintptr_t)(handle))

/* Where such a key goes in a cache of 2^bits slots. */
ALWAYS_INLINE size_t cache_index(uint64_t key, int bits)
{
    return key * GOLDEN_MULTIPLIER >> (64 - bits);
}

#endif
