/* interrupted returns|jumps COUNT: makes traced calls until SIGALRM has come that often. Its
 * handler asks the time and writes, and then returns or jumps out. A second thread then makes calls
 * too. */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { LATER_CALLS = 500 };

static sigjmp_buf start;
static volatile sig_atomic_t alarms;
static bool jumps;
static int file;

static void on_alarm(int number)
{
    (void)number;
    alarms++;
    if (jumps)
        siglongjmp(start, 1);
    MPI_Wtime(); // NOLINT(bugprone-signal-handler): programs do it all the same
    (void)!write(file, "", 1);
}

static void *write_later(void *unused)
{
    for (int call = 0; call < LATER_CALLS; call++)
        (void)!pwrite(file, "", 1, 0);
    return unused;
}

/* MPI itself does not survive a jump out of a call that communicates. */
static __attribute__((noinline)) void step(void)
{
    int rank;
    char out = 0, in;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (jumps)
        return;
    MPI_Sendrecv(&out, 1, MPI_BYTE, 0, 1, &in, 1, MPI_BYTE, 0, 1, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Iprobe(0, 2, MPI_COMM_SELF, &rank, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarm_only, NULL);
    MPI_Init(&argc, &argv);
    jumps = strcmp(argv[1], "jumps") == 0;
    file = open("written", O_WRONLY | O_CREAT, 0600);
    /* A site's first call is slow, and no place for a handler to jump from. */
    step();
    MPI_Wtime();
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    sigsetjmp(start, true);
    sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
    while (alarms < atoi(argv[2]))
        step();
    sigprocmask(SIG_BLOCK, &alarm_only, NULL);
    write_later(NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, write_later, NULL);
    pthread_join(thread, NULL);
    return MPI_Finalize();
}
