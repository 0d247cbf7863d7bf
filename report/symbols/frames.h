/* Which function, inlined or not, each address of a compilation unit belongs to.
 * dwarf_getscopes() would walk the unit again for each address, and it misses functions that are
 * described inside another, as GCC's OpenMP bodies and Fortran's contained procedures are. */
#ifndef MPIPROF_REPORT_SYMBOLS_FRAMES_H
#define MPIPROF_REPORT_SYMBOLS_FRAMES_H

#include "report/base/arena.h"

#include <elfutils/libdw.h>

struct frame {
    Dwarf_Die die;
    struct frame *inlined_into; /* NULL for a function with code of its own */
};

/* Optimising compilers describe the calls that they emit. */
struct call {
    Dwarf_Die die;
    Dwarf_Addr address; /* of a byte in the instruction: the last, unless it is a tail call */
    bool is_tail;
    const struct frame *function; /* the one with code of its own */
};

struct frame_index {
    struct frame_span *spans; /* by their start */
    size_t span_count;
    struct call *calls; /* by their address */
    size_t call_count;
    struct arena arena;
};

/* The index stays empty if memory runs out. */
void frame_index_build(struct frame_index *index, Dwarf_Die *unit);
void frame_index_release(struct frame_index *index);

/* The innermost frame, or NULL. */
struct frame *frame_at(const struct frame_index *index, Dwarf_Addr address);

/* The outermost frame, which has code of its own, or NULL. */
struct frame *function_at(const struct frame_index *index, Dwarf_Addr address);

/* The described call whose last byte is at the address, or NULL. */
struct call *call_at(const struct frame_index *index, Dwarf_Addr address);

/* NULL if neither the entry nor one that it refers to has it. */
const char *text_attribute(Dwarf_Die *die, unsigned int name);

/* The file that an attribute names in the line table of the unit `lines`, or NULL. Unlike
 * dwarf_decl_file() in elfutils 0.188, it accepts DWARF 5's file number 0, which clang uses. */
const char *file_in_attribute(Dwarf_Die *lines, Dwarf_Die *die, unsigned int name);

/* Linkers move the ranges of code that they discard to address 0 or 1. */
static inline bool range_was_linked(Dwarf_Addr low)
{
    return low > 1;
}

#endif
