/* The hot path of mpi4py's calls: each thread remembers the sites of the instructions that have
 * lately made one. It keeps a copy of what their code objects held, which shows if one has been
 * freed and its address reused.
 *
 * The site is looked up between the stub and the wrapper. A call inside the quick wrappers, however
 * rare, would cost every program the registers that it needs. */
#ifndef MPIPROF_SOURCES_PYTHON_RECENT_SITES_H
#define MPIPROF_SOURCES_PYTHON_RECENT_SITES_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

struct python_note {
    const void *return_address;
    const void *site;
    struct recent_sites *recent; /* NULL until the thread has remembered one */
};
extern FAST_THREAD_LOCAL struct python_note python_note CORE_SYMBOL(python_note);

/* Whether mpi4py has made a call. */
bool python_uses_mpi4py(void) CORE_SYMBOL(python_uses_mpi4py);

/* Before the wrapper of any MPI call. */
void python_note_call(const void *return_address) CORE_SYMBOL(python_note_call);

/* In that wrapper, once: what python_site_of_mpi_call() would give. NULL if that must be asked. */
ALWAYS_INLINE const void *python_take_noted_site(const void *return_address)
{
    if (python_note.return_address != return_address)
        return NULL;
    python_note.return_address = NULL;
    return python_note.site;
}

/* For a call from mpi4py whose site is the line of the thread's innermost frame. Keeps errno. */
void python_remember_site(const void *line);

void python_set_mpi4py_code(uintptr_t start, uintptr_t end);

/* On a thread whose sites are to be another's or nobody's: as it exits, and after a fork. */
void python_forget_recent_sites(void);

#endif
