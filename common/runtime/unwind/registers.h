/* A frame's registers, in DWARF's numbering for the machine. */
#ifndef MPIPROF_RUNTIME_UNWIND_REGISTERS_H
#define MPIPROF_RUNTIME_UNWIND_REGISTERS_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <ucontext.h>

enum { REGISTER_SP = 7, REGISTER_RETURN = 16, REGISTER_PC = 16, REGISTER_COUNT = 17 };

struct registers {
    uint64_t known; /* a bit for each */
    uint64_t values[REGISTER_COUNT];
};

static inline bool register_is_known(const struct registers *registers, uint64_t number)
{
    return number < REGISTER_COUNT && (registers->known >> number & 1);
}

static inline void registers_from_signal(struct registers *registers, const ucontext_t *context)
{
    static const unsigned char slots[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int number = 0; number < REGISTER_COUNT; number++)
        registers->values[number] = (uint64_t)context->uc_mcontext.gregs[slots[number]];
    registers->known = (UINT64_C(1) << REGISTER_COUNT) - 1;
}

/* Those that calls preserve, in the function that this is inlined into. */
ALWAYS_INLINE void registers_from_here(struct registers *registers)
{
    __asm__ volatile("movq %%rbx, 24(%0); movq %%rbp, 48(%0); movq %%rsp, 56(%0);"
                     "movq %%r12, 96(%0); movq %%r13, 104(%0); movq %%r14, 112(%0);"
                     "movq %%r15, 120(%0); leaq 0(%%rip), %%rax; movq %%rax, 128(%0)"
                     :
                     : "D"(registers->values)
                     : "rax", "memory");
    registers->known = 0x1f0c8;
}

#endif
