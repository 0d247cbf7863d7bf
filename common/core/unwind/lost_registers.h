/* The kernel gives only a sleeping thread's stack pointer and program counter. A frame's rule may
 * also need the frame pointer or, on aarch64, the return address in its register. */
#ifndef MPIPROF_CORE_UNWIND_LOST_REGISTERS_H
#define MPIPROF_CORE_UNWIND_LOST_REGISTERS_H

#include "common/core/unwind/frame_rule.h"
#include "common/core/unwind/stack_memory.h"

/* Works out from the code and the stack what the rule needs and `registers` lack, if that can be
 * done. `function` is where the frame's function starts. Only inside dl_iterate_phdr(). */
void lost_registers_recover(struct registers *registers, const struct frame_rule *rule,
                            uintptr_t function, struct stack_memory *memory);

/* Whether there is anything for it to do. */
bool lost_registers_are_needed(const struct registers *registers, const struct frame_rule *rule);

#endif
