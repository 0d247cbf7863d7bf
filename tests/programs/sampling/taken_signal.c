/* Takes SIGURG in a way that no wrapper sees: by "libc"'s own address, by the "kernel", or by a
 * "jump" out of a handler that leaves it blocked. Then it works until no more signals come. */
#include "tests/programs/sampling/burn.h"
#include "tests/programs/sampling/expect.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

static volatile sig_atomic_t arrivals;
static jmp_buf landing;

static void count(int number)
{
    (void)number;
    arrivals = arrivals + 1;
}

static void jump_out(int number)
{
    longjmp(landing, number);
}

#if defined(__x86_64__)
void return_from_handler(void);
__asm__(".pushsection .text; return_from_handler: mov $15, %eax; syscall; .popsection");

static void set_by_kernel(void)
{
    const unsigned long action[] = {(unsigned long)count, 0x04000000 | SA_RESTART,
                                    (unsigned long)return_from_handler, 0};
    register long result __asm__("rax") = SYS_rt_sigaction, bytes __asm__("r10") = 8;
    __asm__ volatile("syscall"
                     : "+r"(result)
                     : "D"(SIGURG), "S"(action), "d"(0), "r"(bytes)
                     : "rcx", "r11", "memory");
}
#else
static void set_by_kernel(void)
{
    EXPECT(!"only written for x86-64");
}
#endif

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
#pragma omp parallel num_threads(1)
    cpu_seconds();
    if (strcmp(argv[1], "libc") == 0)
        ((__typeof__(signal) *)dlsym(dlopen("libc.so.6", RTLD_LAZY), "signal"))(SIGURG, count);
    else if (strcmp(argv[1], "kernel") == 0)
        set_by_kernel();
    else if (!setjmp(landing) && signal(SIGURG, jump_out) != SIG_ERR)
        raise(SIGURG);
    for (int before = -1; before != arrivals;) {
        EXPECT(cpu_seconds() < 5);
        before = arrivals;
        BURN(0.05)
    }
    int before = arrivals;
    BURN(0.1) // @last
    EXPECT(arrivals == before && raise(SIGURG) == 0);
    EXPECT(arrivals == before + (strcmp(argv[1], "jump") != 0));
    return 0;
}
