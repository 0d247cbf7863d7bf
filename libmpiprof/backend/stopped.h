/* MPI calls while profiling is stopped. Most stubs then jump straight to the MPI. The calls that
 * are still wrapped keep track of communicators, files and requests, but count at no site. */
#ifndef MPIPROF_BACKEND_STOPPED_H
#define MPIPROF_BACKEND_STOPPED_H

#include "common/core/control/control.h"
#include "common/core/thread.h"
#include "common/sources/mpi/rows.h"

/* Once, as the back end opens. */
void stopped_calls_expect(void);

/* Takes the place of a call's own site. The report leaves it out. NULL when out of memory. */
struct mpi_site_record *stopped_call_site(struct thread *thread);

#endif
