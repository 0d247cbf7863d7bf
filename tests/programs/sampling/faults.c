/* What sampling profilers have been known to break. The argument names a case; each exits with 0
 * only if the program saw nothing amiss. */
#include "tests/programs/sampling/burn.h"
#include "tests/programs/sampling/expect.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

static char *program;
static volatile sig_atomic_t signals_seen;

static void count_signal(int number)
{
    (void)number;
    signals_seen = signals_seen + 1;
}

static void system_calls(void)
{
    struct timespec brief = {.tv_nsec = 1000};
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    for (double end = cpu_seconds() + 0.2; cpu_seconds() < end;) {
        unsigned long long expiries;
        EXPECT(nanosleep(&brief, NULL) == 0);
        timerfd_settime(timer, 0, &(struct itimerspec){.it_value = brief}, NULL);
        EXPECT(poll(&(struct pollfd){timer, POLLIN, 0}, 1, -1) == 1);
        EXPECT(read(timer, &expiries, sizeof expiries) == sizeof expiries);
        errno = EDOM;
        for (volatile int step = 0; step < 20000; step++)
            EXPECT(errno == EDOM);
    }
}

static void expect_success(pid_t child)
{
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void children(void)
{
    size_t bytes = (size_t)256 << 20;
    void *large = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(large, bytes, MADV_NOHUGEPAGE);
    memset(large, 1, bytes);
    /* Or it might pass for a script that only waits for its children. */
    BURN(0.2)
    char *arguments[] = {program, "burn", NULL};
    for (int round = 0; round < 2; round++) {
        pid_t child = fork();
        if (child == 0) {
            BURN(0.05) // @child
            if (round)
                execv(program, arguments);
            exit(0);
        }
        expect_success(child);
    }
    pid_t child;
    EXPECT(posix_spawn(&child, program, NULL, NULL, arguments, environ) == 0);
    expect_success(child);
}

static void own_timer(void)
{
    struct timeval period = {.tv_usec = 10000};
    signal(SIGPROF, count_signal);
    setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
    BURN(0.2)
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    EXPECT(signals_seen >= 5 && signals_seen <= 30);
}

static void catch_every_signal(void)
{
    BURN(0.05)
    for (int number = 1; number < SIGSYS; number++)
        EXPECT(signal(number, count_signal) == SIG_DFL || number != SIGURG);
    BURN(0.05)
    EXPECT(signals_seen == 0);
    raise(SIGURG);
    EXPECT(signals_seen == 1);
}

static void reset_every_signal(void)
{
    for (int number = 1; number < SIGSYS; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    BURN(0.1)
}

static void block_signals(void)
{
    sigset_t urgent, before;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    sigprocmask(SIG_BLOCK, &urgent, &before);
    BURN(0.1)
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static sigset_t only_signal(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static void expect_no_signal(void)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    const struct timespec moment = {.tv_nsec = 1000000};
    BURN(0.03)
    EXPECT(sigtimedwait(&all, NULL, &moment) == -1 && errno == EAGAIN);
    BURN(0.03)
    EXPECT(ppoll(NULL, 0, &moment, &none) == 0);
}

static void wait_after_blocking_by_name(void)
{
    sigset_t urgent = only_signal(SIGURG);
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    expect_no_signal();
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    BURN(0.05)
}

static int is_blocked(int number)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return sigismember(&blocked, number);
}

static void block_all(int unused)
{
    (void)unused;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
}

static void *report_if_blocked(void *unused)
{
    (void)unused;
    return is_blocked(SIGURG) ? program : NULL;
}

static int is_blocked_in_new_thread(void)
{
    pthread_t thread;
    void *result;
    EXPECT(pthread_create(&thread, NULL, report_if_blocked, NULL) == 0);
    pthread_join(thread, &result);
    return result != NULL;
}

static void read_masks_back(void)
{
    sigset_t saved, urgent = only_signal(SIGURG);
    signal(SIGUSR1, block_all);
    raise(SIGUSR1);
    EXPECT(!is_blocked(SIGURG) && !is_blocked_in_new_thread());
    block_all(0);
    EXPECT(is_blocked(SIGURG) && is_blocked_in_new_thread());
    sigprocmask(SIG_UNBLOCK, &urgent, &saved);
    EXPECT(!is_blocked(SIGURG) && !is_blocked_in_new_thread() && is_blocked(SIGTERM));
    sigprocmask(SIG_SETMASK, &saved, NULL);
    EXPECT(is_blocked(SIGURG));
    BURN(0.1)
}

static void receive_own_urgent_signal(void)
{
    block_all(0);
    BURN(0.1)
    sigset_t all;
    sigfillset(&all);
    siginfo_t signal;
    EXPECT(sigqueue(getpid(), SIGURG, (union sigval){.sival_int = 42}) == 0);
    EXPECT(sigtimedwait(&all, &signal, &(struct timespec){0}) == SIGURG && signal.si_int == 42);
    block_all(0);
    expect_no_signal();
}

/* It asks the kernel, past any wrapper. */
static void expect_inherited_mask(void)
{
    unsigned long long blocked, pending;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &blocked, sizeof blocked);
    syscall(SYS_rt_sigpending, &pending, sizeof pending);
    EXPECT(blocked >> (SIGURG - 1) & 1 && !pending);
}

static void pass_mask_on(void)
{
    char *arguments[] = {program, "expect_inherited_mask", NULL}, *no_variables[] = {NULL};
    block_all(0);
    pid_t child;
    EXPECT(posix_spawn(&child, program, NULL, NULL, arguments, no_variables) == 0);
    expect_success(child);
    if ((child = vfork()) == 0) // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        _exit(execle(program, program, arguments[1], NULL, no_variables));
    expect_success(child);
    if ((child = fork()) == 0) {
        expect_inherited_mask();
        _exit(0);
    }
    expect_success(child);
    EXPECT(execlp("/nonexistent", "nonexistent", NULL) == -1 && errno == ENOENT);
    BURN(0.25)
}

static void wait_for_any_signal(void)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    const struct timespec moment = {.tv_nsec = 1000000};
    EXPECT(sigprocmask(SIG_BLOCK, &all, NULL) == 0);
    BURN(0.03)
    EXPECT(sigtimedwait(&all, NULL, &moment) == -1 && errno == EAGAIN);
    EXPECT(pthread_sigmask(SIG_SETMASK, &all, NULL) == 0);
    BURN(0.03)
    EXPECT(ppoll(NULL, 0, &moment, &none) == 0);
    int signals = signalfd(-1, &all, 0);
    BURN(0.03)
    struct signalfd_siginfo first;
    EXPECT(raise(SIGRTMIN) == 0 && read(signals, &first, sizeof first) == sizeof first);
    EXPECT((int)first.ssi_signo == SIGRTMIN);
}

static int burn_and_fail(void *unused)
{
    (void)unused;
    BURN(0.1)
    return -7;
}

static void c11_thread(void)
{
    thrd_t thread;
    int result;
    EXPECT(thrd_create(&thread, burn_and_fail, NULL) == thrd_success);
    EXPECT(thrd_join(thread, &result) == thrd_success && result == -7);
}

/* Leaves less than the kernel needs for a signal's frame. */
static void *fill_stack(void *stack_bottom)
{
    enum { SPARE_BYTES = 768 };
    cpu_seconds();
    volatile char *rest = alloca((size_t)((char *)&rest - (char *)stack_bottom) - SPARE_BYTES);
    rest[0] = 0;
    BURN(0.1) // @small
    return NULL;
}

static void small_stack(void)
{
    enum { STACK_BYTES = 64 * 1024, GUARD_BYTES = 4096 };
    char *guard = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(guard, GUARD_BYTES, PROT_NONE);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, guard + GUARD_BYTES, STACK_BYTES);
    EXPECT(pthread_create(&thread, &attributes, fill_stack, guard + GUARD_BYTES) == 0);
    pthread_join(thread, NULL);
}

static stack_t set_signal_stack(size_t bytes)
{
    enum { GUARD_BYTES = 64 * 1024 };
    char *guard =
        mmap(NULL, GUARD_BYTES + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(guard, GUARD_BYTES, PROT_NONE);
    stack_t stack = {.ss_sp = guard + GUARD_BYTES, .ss_size = bytes}, seen;
    EXPECT(sigaltstack(&stack, NULL) == 0 && sigaltstack(NULL, &seen) == 0);
    EXPECT(seen.ss_sp == stack.ss_sp && seen.ss_size == bytes && seen.ss_flags == 0);
    return stack;
}

/* The least that the kernel accepts, which may hold no signal's frame. */
static void idle_signal_stack(void)
{
    stack_t seen;
    EXPECT(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE && !seen.ss_size);
    EXPECT(sigaltstack(&(stack_t){.ss_sp = &seen, .ss_size = 16}, NULL) == -1 && errno == ENOMEM);
#if defined(__x86_64__)
    stack_t stack = set_signal_stack(2048);
#else
    stack_t stack = set_signal_stack(5120);
#endif
    BURN(0.05)
    EXPECT(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &seen) == 0 &&
           seen.ss_sp == stack.ss_sp);
    EXPECT(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    BURN(0.05)
}

static char *volatile handlers_frame;

static void work_in_handler(int number)
{
    volatile char room[2048];
    room[0] = (char)number;
    stack_t seen;
    EXPECT(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_ONSTACK);
    EXPECT(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == -1 && errno == EPERM);
    BURN(0.05)
    handlers_frame = room[0] ? __builtin_frame_address(0) : NULL;
}

/* sysconf() knows it only from glibc 2.34. */
static size_t least_signal_stack_bytes(void)
{
    enum { KERNELS_MINIMUM = 51 }; /* AT_MINSIGSTKSZ */
    return getauxval(KERNELS_MINIMUM) ? getauxval(KERNELS_MINIMUM) : 4096;
}

static void busy_signal_stack(void)
{
    cpu_seconds();
    errno = 0; /* so that the handler has nothing to bind */
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = work_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    set_signal_stack(least_signal_stack_bytes() + 4096);
    raise(SIGUSR1);
    stack_t large = set_signal_stack(1 << 20);
    raise(SIGUSR1);
    EXPECT((size_t)(handlers_frame - (char *)large.ss_sp) < large.ss_size);
}

static int count_lines(const char *path)
{
    int lines = 0;
    FILE *file = fopen(path, "r");
    for (int letter; file && (letter = fgetc(file)) != EOF;)
        lines += letter == '\n';
    if (file)
        fclose(file);
    return lines;
}

static int count_holdings(void)
{
    int descriptor = dup(0);
    close(descriptor);
    return descriptor + count_lines("/proc/self/timers") + count_lines("/proc/self/maps");
}

static void *brief_work(void *unused)
{
    BURN(0.0001) // @brief
    return unused;
}

static void many_threads(void)
{
    int before = 0;
    for (int round = 0; round < 3000; round++) {
        pthread_t thread;
        EXPECT(pthread_create(&thread, NULL, brief_work, NULL) == 0);
        pthread_join(thread, NULL);
        before = round == 10 ? count_holdings() : before;
    }
    EXPECT(count_holdings() < before + 10);
}

static void *outlive_main(void *unused)
{
    BURN(0.1)
    return unused;
}

static void main_exits(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, outlive_main, NULL);
    pthread_exit(NULL);
}

static void burn(void)
{
    BURN(0.05) // @burn
}

static void become_another(void)
{
    BURN(0.05)
    execv(program, (char *[]){program, "burn", NULL});
    EXPECT(!"exec returned");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
#define CASE(function) {#function, function}
        CASE(system_calls),
        CASE(children),
        CASE(own_timer),
        CASE(catch_every_signal),
        CASE(reset_every_signal),
        CASE(block_signals),
        CASE(small_stack),
        CASE(idle_signal_stack),
        CASE(busy_signal_stack),
        CASE(wait_after_blocking_by_name),
        CASE(read_masks_back),
        CASE(receive_own_urgent_signal),
        CASE(expect_inherited_mask),
        CASE(pass_mask_on),
        CASE(many_threads),
        CASE(main_exits),
        CASE(burn),
        CASE(become_another),
        CASE(wait_for_any_signal),
        CASE(c11_thread),
    };
    program = argv[0];
    for (size_t index = 0; argc == 2 && index < sizeof cases / sizeof *cases; index++)
        if (strcmp(argv[1], cases[index].name) == 0) {
            cases[index].run();
            return 0;
        }
    return 2;
}
