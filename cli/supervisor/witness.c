#include "cli/supervisor/witness.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* `timeout` signals its child and then the group, and a batch system each process in turn. */
enum { MOMENT_NS = 30 * 1000 * 1000 };

/* A signal that is sent to mpiprof by name is meant for the command, and must be passed on. */
static void change_name(char **arguments)
{
    prctl(PR_SET_NAME, "signal-witness");
    for (; *arguments; arguments++)
        memset(*arguments, 0, strlen(*arguments));
}

static void answer_questions(int socket)
{
    for (int number; recv(socket, &number, sizeof number, 0) == sizeof number;) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, number);
        bool got = sigtimedwait(&only, NULL, &(struct timespec){.tv_nsec = MOMENT_NS}) > 0;
        send(socket, &got, sizeof got, MSG_NOSIGNAL);
    }
}

struct witness witness_start(char **arguments, void (*last_act)(void))
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0)
        return (struct witness){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        change_name(arguments);
        answer_questions(ends[1]);
        last_act();
        _exit(0);
    }
    close(ends[1]);
    return (struct witness){pid, ends[0]};
}

bool witness_also_got(const struct witness *witness, int signal_number)
{
    bool got = false;
    if (send(witness->socket, &signal_number, sizeof signal_number, MSG_NOSIGNAL) < 0)
        return false;
    /* It cannot answer if its group was stopped, and only the supervisor told to go on. */
    siginfo_t stopped = {0};
    if (waitid(P_PID, (id_t)witness->pid, &stopped, WSTOPPED | WNOHANG) == 0 && stopped.si_pid) {
        kill(witness->pid, SIGCONT);
        recv(witness->socket, &got, sizeof got, 0);
        return false;
    }
    return recv(witness->socket, &got, sizeof got, 0) == sizeof got && got;
}

void witness_dismiss(const struct witness *witness)
{
    if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0)
        waitpid(witness->pid, NULL, 0);
}
