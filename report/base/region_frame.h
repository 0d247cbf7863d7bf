/* Finds a parallel region in a sample's stack, where no symbol says which frame it is. */
#ifndef MPIPROF_REPORT_BASE_REGION_FRAME_H
#define MPIPROF_REPORT_BASE_REGION_FRAME_H

#include "common/sources/samples/stacks.h"

/* A region's place is the call that opens it, or the start of its body. So its frame is the one at
 * that place or the nearest after it. NULL if there is none. */
static inline const struct stack_row *region_frame_of(const struct profile *profile,
                                                      const struct sample_row *sample)
{
    const struct stack_row *nearest = NULL;
    for (const struct stack_row *row = stack_find(profile, sample->stack); row;
         row = stack_find(profile, row->caller))
        if (row->module == sample->region_module && row->offset >= sample->region_offset &&
            (!nearest || row->offset < nearest->offset))
            nearest = row;
    return nearest;
}

#endif
