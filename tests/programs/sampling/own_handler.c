/* A program that uses SIGURG itself. Every check also holds without the profiler. Its argument is
 * own_handler_library.c, built as a library. It ends with work at a known line. */
#include "tests/programs/sampling/burn.h"
#include "tests/programs/sampling/expect.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* Long enough for a sample at the default rate. */
#define WORK() BURN(0.008)

sighandler_t bsd_signal(int number, sighandler_t handler);

static atomic_int arrivals;
static siginfo_t last;
static sigset_t all, urgent, mask_inside;
static char *volatile frame_inside;

// NOLINTBEGIN(bugprone-signal-handler): it interrupts nothing that it calls
static void count(int number)
{
    EXPECT(number == SIGURG);
    pthread_sigmask(SIG_BLOCK, NULL, &mask_inside);
    frame_inside = __builtin_frame_address(0);
    arrivals++;
}
// NOLINTEND(bugprone-signal-handler)

static void record(int number, siginfo_t *signal, void *context)
{
    (void)context;
    last = *signal;
    count(number);
}

static void install(void (*handler)(int, siginfo_t *, void *), unsigned flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = (int)(SA_SIGINFO | flags)};
    sigaddset(&action.sa_mask, SIGUSR1);
    EXPECT(sigaction(SIGURG, &action, NULL) == 0);
}

static struct sigaction action_of(int number)
{
    struct sigaction action;
    EXPECT(sigaction(number, NULL, &action) == 0);
    return action;
}

static void expect_one(void)
{
    for (int nap = 0; nap < 20000 && !arrivals; nap++)
        usleep(1000);
    WORK()
    EXPECT(atomic_exchange(&arrivals, 0) == 1);
}

static void expect_only_raised(void)
{
    WORK()
    EXPECT(arrivals == 0 && raise(SIGURG) == 0 && arrivals == 1);
    expect_one();
}

static void install_first(void)
{
    install(record, 0);
}

/* It runs before any library's constructor. */
__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = install_first;

/* SIGWINCH shows what libc and the kernel make of the same call. */
static void expect_same_as_other_signal(void)
{
    const unsigned compared = SA_SIGINFO | SA_RESTART | SA_RESETHAND | SA_NODEFER | SA_ONSTACK;
    struct sigaction ours = action_of(SIGURG), other = action_of(SIGWINCH);
    EXPECT(ours.sa_handler == other.sa_handler);
    EXPECT((((unsigned)ours.sa_flags ^ (unsigned)other.sa_flags) & compared) == 0);
    EXPECT(sigismember(&ours.sa_mask, SIGURG) == sigismember(&other.sa_mask, SIGWINCH));
}

static void ways_to_install(void)
{
    sighandler_t (*const setters[])(int, sighandler_t) = {signal, bsd_signal, ssignal, sysv_signal,
                                                          sigset};
    for (size_t index = 0; index < sizeof setters / sizeof *setters; index++) {
        EXPECT(sigignore(SIGURG) == 0 && raise(SIGURG) == 0);
        EXPECT(setters[index](SIGURG, count) == SIG_IGN);
        setters[index](SIGWINCH, count);
        expect_same_as_other_signal();
        expect_only_raised();
        EXPECT(action_of(SIGURG).sa_handler == (setters[index] == sysv_signal ? SIG_DFL : count));
    }
    for (int interrupts = 1; interrupts >= 0; interrupts--) {
        EXPECT(siginterrupt(SIGURG, interrupts) == 0 && siginterrupt(SIGWINCH, interrupts) == 0);
        expect_same_as_other_signal();
        EXPECT(signal(SIGURG, count) == count && signal(SIGWINCH, count) == count);
        expect_same_as_other_signal();
    }
    EXPECT(signal(SIGURG, SIG_ERR) == SIG_ERR && errno == EINVAL);
    EXPECT(sigset(SIGURG, SIG_HOLD) == count && raise(SIGURG) == 0 && arrivals == 0);
    EXPECT(sigset(SIGURG, SIG_HOLD) == SIG_HOLD && sigrelse(SIGURG) == 0);
    expect_one();
    EXPECT(sighold(SIGURG) == 0 && raise(SIGURG) == 0 && sigignore(SIGURG) == 0);
    EXPECT(sigset(SIGURG, count) == SIG_HOLD && arrivals == 0);

    unsigned long raw[4], seen[4];
    install(record, 0);
    EXPECT(syscall(SYS_rt_sigaction, SIGURG, NULL, raw, 8) == 0 && raw[0] == (unsigned long)record);
    raw[0] = (unsigned long)count;
    EXPECT(syscall(SYS_rt_sigaction, SIGURG, raw, NULL, 8) == 0);
    expect_only_raised();
    EXPECT(syscall(SYS_rt_sigaction, SIGURG, NULL, seen, 8) == 0 && !memcmp(raw, seen, sizeof raw));
}

/* More stack than the profiler's has, with samples meanwhile, and then a walk up to main. */
static void work_deeply(int number, siginfo_t *signal, void *context)
{
    volatile char room[1 << 20];
    for (size_t index = 0; index < sizeof room; index += 1024)
        room[index] = 0;
    WORK()
    void *frames[32];
    EXPECT(backtrace(frames, 32) >= 6);
    sigaddset(&((ucontext_t *)context)->uc_sigmask, SIGUSR2);
    record(number, signal, context);
}

static void flags(void)
{
    install(record, 0);
    expect_only_raised();
    EXPECT(sigismember(&mask_inside, SIGURG) && sigismember(&mask_inside, SIGUSR1) &&
           !sigismember(&mask_inside, SIGTERM));
    install(record, SA_NODEFER | SA_RESETHAND);
    expect_only_raised();
    EXPECT(!sigismember(&mask_inside, SIGURG) && sigismember(&mask_inside, SIGUSR1));
    EXPECT(action_of(SIGURG).sa_handler == SIG_DFL && raise(SIGURG) == 0 && arrivals == 0);

    sigset_t after, none;
    sigemptyset(&none);
    install(work_deeply, SA_NODEFER);
    expect_only_raised();
    sigprocmask(SIG_SETMASK, &none, &after);
    EXPECT(last.si_code == SI_TKILL && sigismember(&after, SIGUSR2));

    static char stack[1 << 17];
    EXPECT(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    for (int is_wanted = 0; is_wanted < 2; is_wanted++) {
        install(record, is_wanted ? SA_ONSTACK : 0);
        expect_only_raised();
        EXPECT(((size_t)(frame_inside - stack) < sizeof stack) == is_wanted);
    }
    EXPECT(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
}

static timer_t start_timer(long period_ns, long repeat_ns)
{
    timer_t timer;
    struct sigevent event = {.sigev_signo = SIGURG, .sigev_value.sival_int = 7};
    EXPECT(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){{0, repeat_ns}, {0, period_ns}}, NULL);
    return timer;
}

static int pipe_ends[2];

static void write_at_third(int number, siginfo_t *signal, void *context)
{
    record(number, signal, context);
    EXPECT(arrivals != 3 || write(pipe_ends[1], "x", 1) == 1);
}

static void restarting(void)
{
    char byte;
    EXPECT(pipe(pipe_ends) == 0);
    install(record, 0);
    timer_t timer = start_timer(1000000, 1000000);
    EXPECT(read(pipe_ends[0], &byte, 1) == -1 && errno == EINTR);
    install(write_at_third, SA_RESTART);
    arrivals = 0;
    EXPECT(read(pipe_ends[0], &byte, 1) == 1);
    timer_delete(timer);
    arrivals = 0;
}

static sigjmp_buf landing;
static struct sigaction replaced;

static void jump_out(int number, siginfo_t *signal, void *context)
{
    replaced.sa_sigaction(number, signal, context);
    siglongjmp(landing, 1);
}

static void jumping_and_chaining(void)
{
    install(record, 0);
    replaced = action_of(SIGURG);
    install(jump_out, 0);
    for (volatile int saves_mask = 0; saves_mask < 2; saves_mask++) {
        if (!sigsetjmp(landing, saves_mask))
            EXPECT(raise(SIGURG) == 0 && !"the handler returned");
        if (!saves_mask)
            sigprocmask(SIG_UNBLOCK, &all, NULL);
        expect_one();
    }
}

static void expect_code(int code)
{
    expect_one();
    EXPECT(last.si_signo == SIGURG && last.si_code == code);
}

static void senders(void)
{
    install(record, SA_RESTART);
    EXPECT(kill(getpid(), SIGURG) == 0);
    expect_code(SI_USER);
    EXPECT(last.si_pid == getpid() && sigqueue(getpid(), SIGURG, (union sigval){42}) == 0);
    expect_code(SI_QUEUE);
    EXPECT(last.si_int == 42);
    timer_t timer = start_timer(1000, 0);
    expect_code(SI_TIMER);
    EXPECT(last.si_int == 7 && timer_delete(timer) == 0);

    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT(bind(listener, &address, sizeof address) == 0 && listen(listener, 1) == 0);
    EXPECT(getsockname(listener, &address, &(socklen_t){sizeof address}) == 0);
    EXPECT(connect(client, &address, sizeof address) == 0);
    int server = accept(listener, NULL, NULL);
    EXPECT(fcntl(server, F_SETOWN, getpid()) == 0 && send(client, "!", 1, MSG_OOB) == 1);
    expect_code(SI_KERNEL);

    char byte;
    EXPECT(pipe(pipe_ends) == 0 && fcntl(pipe_ends[0], F_SETOWN, getpid()) == 0);
    EXPECT(fcntl(pipe_ends[0], F_SETSIG, SIGURG) == 0 && !fcntl(pipe_ends[0], F_SETFL, O_ASYNC));
    EXPECT(write(pipe_ends[1], "x", 1) == 1 && read(pipe_ends[0], &byte, 1) == 1);
    expect_code(POLL_IN);
    close(pipe_ends[0]);
}

static pthread_t main_thread;
static pid_t main_id;
static int way;

static void *send_to_main(void *unused)
{
    if (way == 1)
        EXPECT(pthread_kill(main_thread, SIGURG) == 0);
    else if (way == 2)
        EXPECT(pthread_sigqueue(main_thread, SIGURG, (union sigval){9}) == 0);
    else
        EXPECT(syscall(SYS_tgkill, getpid(), main_id, SIGURG) == 0);
    return unused;
}

/* A mask that the profiler does not see, like a handler's, keeps a sample pending. */
static void sending_behind_a_sample(void)
{
    install(record, 0);
    main_thread = pthread_self();
    main_id = (pid_t)syscall(SYS_gettid);
    for (way = 0; way < 4; way++) {
        pthread_t sender;
        syscall(SYS_rt_sigprocmask, SIG_BLOCK, &urgent, NULL, 8);
        WORK()
        if (way == 0)
            raise(SIGURG);
        else
            EXPECT(!pthread_create(&sender, NULL, send_to_main, NULL) &&
                   !pthread_join(sender, NULL));
        syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &urgent, NULL, 8);
        EXPECT(arrivals == 1 && (way != 2 || last.si_int == 9));
        expect_code(way == 2 ? SI_QUEUE : SI_TKILL);
    }
}

static void waiting(const sigset_t *blocked)
{
    sigset_t before, others = all;
    sigdelset(&others, SIGURG);
    struct signalfd_siginfo read_signal;
    int number, signals = signalfd(-1, &urgent, SFD_NONBLOCK);
    sigprocmask(SIG_BLOCK, blocked, &before);
    WORK()
    EXPECT(read(signals, &read_signal, sizeof read_signal) == -1 && errno == EAGAIN);
    timer_t timer = start_timer(2000000, 0);
    EXPECT(sigsuspend(&others) == -1 && atomic_exchange(&arrivals, 0) == 1);
    timer_delete(timer);
    timer = start_timer(2000000, 0);
    EXPECT(ppoll(NULL, 0, NULL, &before) == -1 && atomic_exchange(&arrivals, 0) == 1);
    timer_delete(timer);
    pthread_t sender;
    way = 1;
    EXPECT(pthread_create(&sender, NULL, send_to_main, NULL) == 0);
    EXPECT(sigwait(&urgent, &number) == 0 && number == SIGURG && pthread_join(sender, NULL) == 0);
    EXPECT(kill(getpid(), SIGURG) == 0 && read(signals, &read_signal, sizeof read_signal) > 0);
    EXPECT(read_signal.ssi_code == SI_USER && raise(SIGURG) == 0 && arrivals == 0);
    sigprocmask(SIG_SETMASK, &before, NULL);
    expect_one();
    close(signals);
}

static void expect_success(pid_t child)
{
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void children(void)
{
    pid_t child = fork();
    if (child == 0) {
        EXPECT(action_of(SIGURG).sa_sigaction == record);
        expect_only_raised();
        execl("/bin/sh", "sh", "-c", "kill -URG $$", NULL);
        _exit(1);
    }
    expect_success(child);
    if ((child = vfork()) == 0) // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        _exit(signal(SIGURG, SIG_DFL) != (sighandler_t)(void *)record); // NOLINT
    expect_success(child);
    expect_only_raised();
}

/* Its constructor puts a handler in front of ours. */
static void library(const char *path, int binding)
{
    void *opened = dlopen(path, RTLD_LAZY | binding);
    int *library_arrivals = dlsym(opened, "library_arrivals");
    void (*restore)(void) = (void (*)(void))dlsym(opened, "restore");
    void (*replace)(void) = (void (*)(void))dlsym(opened, "replace");
    *library_arrivals = 0;
    expect_only_raised();
    EXPECT(*library_arrivals == 1 && action_of(SIGURG).sa_sigaction != record);
    restore();
    expect_only_raised();
    EXPECT(*library_arrivals == 1 && action_of(SIGURG).sa_sigaction == record);
    replace();
    expect_only_raised();
    restore();
    EXPECT(*library_arrivals == 2 && dlclose(opened) == 0);
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2 && action_of(SIGURG).sa_sigaction == record);
    sigfillset(&all);
    sigaddset(&urgent, SIGURG);
    backtrace(&(void *){0}, 1); /* which loads a library, the first time */
    expect_only_raised();
    ways_to_install();
    flags();
    restarting();
    jumping_and_chaining();
    senders();
    sending_behind_a_sample();
    waiting(&urgent);
    waiting(&all);
    children();
    library(argv[1], 0);
    library(argv[1], RTLD_DEEPBIND);
    BURN(0.15) // @last
    EXPECT(arrivals == 0);
    return 0;
}
