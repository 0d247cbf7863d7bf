/* What generated and handwritten wrappers share. */
#ifndef MPIPROF_BACKEND_WRAPPERS_H
#define MPIPROF_BACKEND_WRAPPERS_H

#include "libmpiprof/backend/abandoned.h"
#include "libmpiprof/backend/quick_call.h"

/* The kernel maps code 64 KiB or more at a time, so what most jobs never run lies apart. */
#define SELDOM_RUN __attribute__((section(".text.seldom")))
#define FOR_FORTRAN __attribute__((section(".text.fortran")))

#include "generated/mpi_prototypes.def"

/* An address, as a function with the signature of MPI_name. */
#define TARGET(name, address) ((signature_##name *)watch_for_unwinding(address))

/* In a handwritten wrapper with the table's PARAMETERS_name: passes them on to `call.target`. */
#define FORWARD(name) TARGET(name, call.target)(ARGUMENTS_##name)

extern const struct wrapper_pair wrappers[FUNCTION_COUNT];

#endif
