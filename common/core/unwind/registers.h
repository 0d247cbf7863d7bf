/* A frame's registers, in DWARF's numbering for the machine. */
#ifndef MPIPROF_CORE_UNWIND_REGISTERS_H
#define MPIPROF_CORE_UNWIND_REGISTERS_H

#include "common/base/compiler.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <ucontext.h>

#if defined(__x86_64__)
enum { REGISTER_SP = 7, REGISTER_RETURN = 16, REGISTER_PC = 16, REGISTER_COUNT = 17 };
#else
enum { REGISTER_RETURN = 30, REGISTER_SP = 31, REGISTER_PC = 32, REGISTER_COUNT = 33 };
#endif

/* aarch64 may sign a return address in the bits above. */
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)

enum { KERNEL_SIGSET_BYTES = 8 };

struct registers {
    uint64_t known; /* a bit for each */
    uint64_t values[REGISTER_COUNT];
};

static inline bool register_is_known(const struct registers *registers, uint64_t number)
{
    return number < REGISTER_COUNT && (registers->known >> number & 1);
}

#if defined(__x86_64__)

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

/* Whether the signal came as a system call returned. The instruction leaves its successor in rcx.
 */
static inline bool signal_follows_system_call(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RCX] == context->uc_mcontext.gregs[REG_RIP];
}

/* Whether rt_sigprocmask() has just returned. Its number is gone, but its arguments remain. */
static inline bool registers_follow_sigprocmask(const struct registers *registers)
{
    enum { RDI = 5, R10 = 10, RCX = 2 };
    const uint64_t *values = registers->values;
    bool follows_system_call = values[RCX] == values[REGISTER_PC];
    return follows_system_call && values[R10] == KERNEL_SIGSET_BYTES &&
           (uint32_t)values[RDI] <= SIG_SETMASK;
}

#else /* The same four for aarch64. */

static inline void registers_from_signal(struct registers *registers, const ucontext_t *context)
{
    for (int number = 0; number < REGISTER_SP; number++)
        registers->values[number] = context->uc_mcontext.regs[number];
    registers->values[REGISTER_SP] = context->uc_mcontext.sp;
    registers->values[REGISTER_PC] = context->uc_mcontext.pc;
    registers->known = (UINT64_C(1) << REGISTER_COUNT) - 1;
}

ALWAYS_INLINE void registers_from_here(struct registers *registers)
{
    __asm__ volatile("stp x19, x20, [%0, 152]; stp x21, x22, [%0, 168]; stp x23, x24, [%0, 184];"
                     "stp x25, x26, [%0, 200]; stp x27, x28, [%0, 216]; stp x29, x30, [%0, 232];"
                     "mov x16, sp; adr x17, .; stp x16, x17, [%0, 248]"
                     :
                     : "r"(registers->values)
                     : "x16", "x17", "memory");
    registers->known = UINT64_C(0x1fff80000);
}

static inline bool address_follows_system_call(uint64_t address)
{
    enum { SMALLEST_PAGE = 4096 };
    const uint32_t system_call = 0xd4000001;
    return address % SMALLEST_PAGE != 0 && ((const uint32_t *)address)[-1] == system_call;
}

static inline bool signal_follows_system_call(const ucontext_t *context)
{
    return address_follows_system_call(context->uc_mcontext.pc);
}

static inline bool registers_follow_sigprocmask(const struct registers *registers)
{
    const uint64_t *values = registers->values;
    return values[8] == SYS_rt_sigprocmask && values[3] == KERNEL_SIGSET_BYTES &&
           address_follows_system_call(values[REGISTER_PC]);
}

#endif

#endif
