/* Corrects the imports of a library that the program has opened, and of those that came with it.
 * Without that:
 *
 * - Under RTLD_DEEPBIND, Julia's default, its calls would pass the stubs by, and it could take
 *   the sample signal.
 * - If it has a private MPI of its own, such as a serial one, the stubs would lead to another.
 * - Its weak probes would find functions that nothing has. */
#ifndef MPIPROF_FRONT_OPENED_LIBRARY_H
#define MPIPROF_FRONT_OPENED_LIBRARY_H

#include <stdbool.h>

/* False if there is nothing to do for this dlopen() handle, as a rule because it has been done. */
bool opened_library_is_new(void *library);

void opened_library_rebind(void *library);

#endif
