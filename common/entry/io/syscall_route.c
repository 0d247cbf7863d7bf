/* Where syscall.S jumps. */
#include "common/base/unwrapped.h"
#include "common/entry/io/wrapper.h"

#include <errno.h>
#include <sys/syscall.h>

enum { CLOSE_RANGE_CALL = 436, ONLY_MARKS_THEM = 4, MOST_ERRNO = 4095 };

typedef long system_call(long number, long a, long b, long c, long d, long e, long f);

/* For calls before our constructor. Allocators and sanitizers make theirs as they set themselves
 * up, when dlsym() would lead back into them. */
__attribute__((no_sanitize("address", "thread", "undefined"))) static long
call_kernel(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__)
    register long result __asm__("rax") = number, r10 __asm__("r10") = d, r8 __asm__("r8") = e,
                         r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+r"(result)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
#else
    register long result __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c,
                         x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f,
                         x8 __asm__("x8") = number;
    __asm__ volatile("svc 0"
                     : "+r"(result)
                     : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                     : "memory");
#endif
    long value = result;
    if (value >= 0 || value < -MOST_ERRNO)
        return value;
    errno = (int)-value;
    return -1;
}

system_call *next_syscall = call_kernel;

__attribute__((constructor)) static void find_next_syscall(void)
{
    void *next = libc_dlsym(RTLD_NEXT, "syscall");
    if (next)
        next_syscall = (system_call *)next;
    else
        dlerror();
}

long syscall_closing(long number, long a, long b, long c);

long syscall_closing(long number, long a, long b, long c)
{
    if (number == SYS_close)
        io_before_closing((int)a, (int)a);
    else if (number != CLOSE_RANGE_CALL)
        io_before_closing((int)b, (int)b);
    else if (!(c & ONLY_MARKS_THEM))
        io_before_closing((unsigned)a, (unsigned)b);
    return next_syscall(number, a, b, c, 0, 0, 0);
}
