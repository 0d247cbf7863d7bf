#include "cli/supervisor/sentinel.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A signal may reach the sentinel a little after the supervisor: `timeout` signals its child and
 * then the group, and a batch system each process in turn. */
enum { SIGNAL_WAIT_NS = 30 * 1000 * 1000 };

/* `pkill mpiprof` must miss the sentinel, or the signal would seem to have reached the command. */
static void change_name(char **arguments)
{
    prctl(PR_SET_NAME, "signal-sentinel");
    for (; *arguments; arguments++)
        memset(*arguments, 0, strlen(*arguments));
}

static void answer_questions(int socket)
{
    for (int number; recv(socket, &number, sizeof number, 0) == sizeof number;) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, number);
        bool got = sigtimedwait(&only, NULL, &(struct timespec){.tv_nsec = SIGNAL_WAIT_NS}) > 0;
        send(socket, &got, sizeof got, MSG_NOSIGNAL);
    }
}

struct sentinel sentinel_start(char **arguments, void (*on_supervisor_death)(void))
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0)
        return (struct sentinel){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        change_name(arguments);
        answer_questions(ends[1]);
        on_supervisor_death();
        _exit(0);
    }
    close(ends[1]);
    return (struct sentinel){pid, ends[0]};
}

bool sentinel_also_got(const struct sentinel *sentinel, int signal_number)
{
    bool got = false;
    if (send(sentinel->socket, &signal_number, sizeof signal_number, MSG_NOSIGNAL) < 0)
        return false;
    /* It cannot answer if its group was stopped, and only the supervisor told to go on. */
    siginfo_t stopped = {0};
    if (waitid(P_PID, (id_t)sentinel->pid, &stopped, WSTOPPED | WNOHANG) == 0 && stopped.si_pid) {
        kill(sentinel->pid, SIGCONT);
        recv(sentinel->socket, &got, sizeof got, 0);
        return false;
    }
    return recv(sentinel->socket, &got, sizeof got, 0) == sizeof got && got;
}

void sentinel_stop(const struct sentinel *sentinel)
{
    if (sentinel->pid > 0 && kill(sentinel->pid, SIGKILL) == 0)
        waitpid(sentinel->pid, NULL, 0);
}
