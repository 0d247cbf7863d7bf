/* Finds a function's entry in a loaded module's unwind tables. The format is in the Linux Standard
 * Base, under "Exception Frames". */
#ifndef MPIPROF_CORE_UNWIND_EH_FRAME_H
#define MPIPROF_CORE_UNWIND_EH_FRAME_H

#include "common/core/unwind/cursor.h"

struct frame_entry {
    uintptr_t start, end;
    uint64_t code_factor;
    int64_t data_factor;
    bool is_signal_frame;
    struct cursor common_instructions;
    struct cursor instructions;
};

/* `index` is the module's .eh_frame_hdr. False if no entry that can be read covers the address. */
bool eh_frame_find(const unsigned char *index, uintptr_t address, struct frame_entry *entry);

#endif
