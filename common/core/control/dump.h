/* Writes a numbered report of this process so far, with no help from other ranks. */
#ifndef MPIPROF_CORE_CONTROL_DUMP_H
#define MPIPROF_CORE_CONTROL_DUMP_H

/* Needs a large stack. A failure gets a message. */
void dump_write(void);

#endif
