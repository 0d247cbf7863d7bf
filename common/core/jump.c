#include "common/core/jump.h"

#include <setjmp.h>

/* glibc stores the stack pointer XORed with a secret of the process's, and on x86-64 rotated. */
static uintptr_t stored_stack_pointer(const void *buffer)
{
    const uintptr_t *words = buffer;
#if defined(__x86_64__)
    enum { STACK_POINTER = 6, ROTATION = 17 };
    return words[STACK_POINTER] >> ROTATION | words[STACK_POINTER] << (64 - ROTATION);
#else
    enum { STACK_POINTER = 13 };
    return words[STACK_POINTER];
#endif
}

NOT_INLINE static uintptr_t find_secret(void)
{
    jmp_buf buffer;
    uintptr_t stack_pointer;
    (void)_setjmp(buffer);
#if defined(__x86_64__)
    __asm__ volatile("mov %%rsp, %0" : "=r"(stack_pointer));
#else
    __asm__ volatile("mov %0, sp" : "=r"(stack_pointer));
#endif
    return stored_stack_pointer(buffer) ^ stack_pointer;
}

NOT_INLINE static uintptr_t find_secret_deeper(void)
{
    volatile uintptr_t secret = find_secret();
    return secret;
}

/* The stack pointer that a jmp_buf will restore; 0 if that cannot be told. */
static uintptr_t jump_stack_pointer(const void *buffer)
{
    /* A libc that stored it in another way would give two answers. */
    uintptr_t secret = find_secret();
    return secret == find_secret_deeper() ? stored_stack_pointer(buffer) ^ secret : 0;
}

uintptr_t jump_limit(const void *buffer, const void *innermost)
{
    uintptr_t target = jump_stack_pointer(buffer), here = (uintptr_t)__builtin_frame_address(0);
    /* A signal handler whose stack lies above the thread's may jump without leaving that stack. */
    return here < (uintptr_t)innermost || target < here ? target : 0;
}
