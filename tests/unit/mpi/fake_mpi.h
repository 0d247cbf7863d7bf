/* Just enough of an MPI to drive the back end, for either ABI. Its handles are small numbers. */
#ifndef MPIPROF_TESTS_FAKE_MPI_H
#define MPIPROF_TESTS_FAKE_MPI_H

#include "libmpiprof/backend/call.h"
#include "libmpiprof/backend/communicator.h"
#include "tests/unit/core/isolated.h"

#define HANDLE(type, number) ((type)(uintptr_t)(number))

/* A datatype's handle is its size, except for the named ones. To ask about IGNORED fails the test.
 * An array that must not be read is passed as NULL. */
#define TYPE(bytes) HANDLE(MPI_Datatype, bytes)
#define IGNORED TYPE(1001)
#define THREE_GIB TYPE(1002)
#define REUSED TYPE(1003)
extern MPI_Count fake_reused_type_bytes;

/* Those are derived types. MPICH marks a predefined one with this bit. */
enum { BUILT_IN = 1 << 30 };
#define PREDEFINED_TYPE(bytes) TYPE(BUILT_IN + (bytes))

/* A return address outside every module, which counts as the program's. */
#define SITE(number) ((const void *)(uintptr_t)(0x100 + (number)))

struct fake_comm {
    int rank;
    int size;
    int remote_size; /* 0 unless it is an intercommunicator */
    int topology;    /* a Cartesian one is a line with two ends */
    int sources, destinations;
    const int *world_ranks; /* of the peers; NULL if they are the world's own group */
    const char *name;
    void *attribute;
};

extern int fake_translations;

/* Starts the core and the back end. For isolated tests. */
void fake_start(void);

/* As an MPI does, hands out the lowest free handle. */
MPI_Comm fake_comm(struct fake_comm description);
void fake_comm_free(MPI_Comm comm);
void fake_comm_rename(MPI_Comm comm, const char *name);

void fake_supply(enum mpi_function function, void *definition);

MPI_Status fake_status(uint64_t bytes, bool cancelled);

/* A call that has just returned, at a site of its own, for a rule to be applied to. */
struct call *fresh_call(void);

/* Whether the site of the latest fresh call has counted these bytes. */
bool moved(uint64_t sent, uint64_t received);

struct mpi_site_record *site_at(enum mpi_function function, const void *return_address);
uint64_t messages_at(const struct mpi_site_record *site);
struct mpi_pair_record pair_with(int world_rank);

#endif
