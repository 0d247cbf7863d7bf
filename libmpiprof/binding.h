/* What the front library and a back end know of each other. It needs no mpi.h. */
#ifndef MPIPROF_LIBMPIPROF_BINDING_H
#define MPIPROF_LIBMPIPROF_BINDING_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* table/functions.txt explains these. */
enum call_class {
    CLASS_BLOCKING,
    CLASS_CALLBACKS,
    CLASS_POLL,
    CLASS_NONBLOCKING,
    CLASS_PERSISTENT,
    CLASS_LOCAL,
    CLASS_QUERY,
};

enum mpi_function {
#define MPI_FUNCTION(name, counted_as, call_class) FUNCTION_##name,
#include "generated/mpi_functions.def"
#undef MPI_FUNCTION
    FUNCTION_COUNT
};

/* The ways into one function: MPI_X, PMPI_X, and the Fortran bindings. */
enum entry_kind { ENTRY_C, ENTRY_TWIN, ENTRY_FORTRAN };

typedef uintptr_t mpi_word;

/* A Fortran binding that the program has called. */
struct fortran_binding {
    void *next;        /* the definition that ours hides */
    uint16_t function; /* that it counts as */
    bool reaches_c;    /* its last call came through to the C function */
};

/* A Fortran function's result, of whichever type: the two travel in different registers. */
struct fortran_result {
    mpi_word integer;
    double real;
};

/* No binding has more than 16 arguments, hidden string lengths included. The gate in stubs.S puts
 * two of its own between those that come in registers and those on the stack. */
typedef struct fortran_result fortran_entry(mpi_word a0, mpi_word a1, mpi_word a2, mpi_word a3,
                                            mpi_word a4, mpi_word a5, mpi_word symbol,
                                            const void *return_address, mpi_word a6, mpi_word a7,
                                            mpi_word a8, mpi_word a9, mpi_word a10, mpi_word a11,
                                            mpi_word a12, mpi_word a13, mpi_word a14, mpi_word a15);

/* The program's MPI, as the front library found it. Functions that it lacks are NULL. */
struct mpi_library {
    void *next[FUNCTION_COUNT];      /* MPI_X: the MPI's, or that of a PMPI tool loaded after us */
    void *twins[FUNCTION_COUNT];     /* PMPI_X */
    struct fortran_binding *fortran; /* by symbol number */
    void *(*find_data)(const char *name);
    void (*stand_aside)(void); /* sends all later calls straight to the MPI */
    char hidden[300];          /* says which calls cannot be seen; "" if all can */
};

struct wrapper_pair {
    void *wrapper; /* for MPI_X */
    void *twin;    /* for PMPI_X; NULL if no Fortran binding stands for the function */
};

struct mpi_backend {
    const struct wrapper_pair *wrappers; /* by function */
    fortran_entry *fortran;
};

#define MPI_BACKEND_SYMBOL "mpiprof_backend_open"

/* NULL if the library lacks something that the back end needs. */
typedef const struct mpi_backend *backend_open_function(const struct mpi_library *library);

EXPORTED backend_open_function mpiprof_backend_open;

#endif
