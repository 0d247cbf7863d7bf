/* IPM's MPI_Pcontrol(1, "name") and MPI_Pcontrol(-1, "name").
 *
 * A call does not say whether it has a second argument, and what is left in that register may well
 * point to a text. So a name is tentative, for each place that begins it, until a call of level -1
 * ends the same text. The levels mean what they always do, whatever is made of the name. */
#ifndef MPIPROF_SOURCES_LABELS_PCONTROL_H
#define MPIPROF_SOURCES_LABELS_PCONTROL_H

#include "common/base/compiler.h"

/* After the call, outside its wrapper. The arguments may be anything. These keep errno. */
void pcontrol_label(int level, uintptr_t name, const void *return_address)
    CORE_SYMBOL(pcontrol_label);
void pcontrol_label_fortran(int level, uintptr_t name, uint32_t length, const void *return_address)
    CORE_SYMBOL(pcontrol_label_fortran);

/* Last of all, so that a next call with no name does not find this one's. */
ALWAYS_INLINE void pcontrol_clear_name(void)
{
#if defined(__x86_64__)
    __asm__ volatile("xorl %%esi, %%esi" ::: "rsi", "cc");
#else
    __asm__ volatile("mov x1, xzr" ::: "x1");
#endif
}

#endif
