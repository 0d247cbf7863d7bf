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
enum entry_kind { ENTRY_C, ENTRY_PMPI, ENTRY_FORTRAN };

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

/* No binding has more than 16 arguments, hidden string lengths included. fortran_gate.S puts
 * two of its own between those that come in registers and those on the stack. */
#if defined(__x86_64__)
#define FORTRAN_LIST(word, ...)                                                                    \
    word(0), word(1), word(2), word(3), word(4), word(5), __VA_ARGS__, word(6), word(7), word(8),  \
        word(9), word(10), word(11), word(12), word(13), word(14), word(15)
#else
#define FORTRAN_LIST(word, ...)                                                                    \
    word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7), __VA_ARGS__, word(8),  \
        word(9), word(10), word(11), word(12), word(13), word(14), word(15)
#endif
#define FORTRAN_PARAMETER(number) mpi_word a##number
#define FORTRAN_PARAMETERS                                                                         \
    FORTRAN_LIST(FORTRAN_PARAMETER, mpi_word symbol, const void *return_address)
typedef struct fortran_result fortran_entry(FORTRAN_PARAMETERS);

/* Which calls are wrapped. At each step, fewer are. */
enum routing {
    ROUTING_PROFILED,
    ROUTING_DRAINING, /* the profile is stopped, but requests from before are still under way */
    ROUTING_STOPPED,
};

/* The program's MPI, as the front library found it. Functions that it lacks are NULL. */
struct mpi_library {
    void *next[FUNCTION_COUNT];      /* MPI_X: the MPI's, or that of a PMPI tool loaded after us */
    void *pmpi[FUNCTION_COUNT];      /* PMPI_X */
    struct fortran_binding *fortran; /* by symbol number */
    void *(*find_data)(const char *name);
    void (*stop_wrapping)(void); /* sends all later calls straight to the MPI */
    void (*reroute)(enum routing from, enum routing to); /* does nothing unless it is `from` */
    char hidden[300]; /* says which calls cannot be seen; "" if all can */
};

struct wrapper_pair {
    void *wrapper; /* for MPI_X */
    void *pmpi;    /* for PMPI_X; NULL if no Fortran binding stands for the function */
    enum routing last_wrapped;
    /* For one Fortran binding, which the front library fills in. NULL if there is none. */
    void *fortran;
    struct fortran_binding *binding;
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
