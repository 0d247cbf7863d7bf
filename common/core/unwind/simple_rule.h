/* The usual rule of a frame, in a fifth of the room: the CFA is a register plus an offset, and the
 * saved registers lie near each other under it. A walk finds its caches cold, so size is speed. */
#ifndef MPIPROF_CORE_UNWIND_SIMPLE_RULE_H
#define MPIPROF_CORE_UNWIND_SIMPLE_RULE_H

#include "common/core/unwind/frame_rule.h"

enum { MOST_SAVED_REGISTERS = 12 };

struct simple_rule {
    uint32_t cfa_offset : 24;
    uint32_t cfa_register : 8;
    uint32_t saved;             /* a bit for each register, the return address among them */
    uint32_t lowest_below : 24; /* the distance from the CFA down to the lowest of those */
    uint32_t span_words : 8;    /* from there to the highest */
    uint8_t
        words_above[MOST_SAVED_REGISTERS]; /* from the lowest to each, in the order of the bits */
};

/* False if the rule is not of that kind. */
bool simple_rule_from(const struct frame_rule *rule, struct simple_rule *simple);

#endif
