#include "cli/supervisor/supervisor.h"

#include "cli/supervisor/rescue.h"
#include "cli/supervisor/sentinel.h"
#include "common/base/clock.h"
#include "common/base/message.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct supervisor {
    pid_t command;
    struct sentinel sentinel;
    int stop_request; /* the signal by which job control asked for a stop, until a SIGCONT */
    bool command_is_stopped;
};

static void take_default_action(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

_Noreturn static void end_as_command_did(int status)
{
    if (WIFSIGNALED(status)) {
        /* A core of this process would replace the command's. */
        prctl(PR_SET_DUMPABLE, 0);
        take_default_action(WTERMSIG(status));
    }
    _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

/* A launcher quits at once on a second interrupt, so no signal may reach the command twice. */
static void pass_on(struct supervisor *self, const siginfo_t *info)
{
    int number = info->si_signo;
    bool reached_command =
        sentinel_also_got(&self->sentinel, number) && getpgid(self->command) == getpgrp();
    bool is_from_command = info->si_code == SI_USER && info->si_pid == self->command;
    if (!reached_command && !is_from_command)
        kill(self->command, number);
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
        self->stop_request = number;
    if (number == SIGCONT)
        self->stop_request = 0;
}

static bool has_ended(struct supervisor *self, int *status)
{
    while (waitpid(self->command, status, WNOHANG | WUNTRACED | WCONTINUED) > 0) {
        if (WIFEXITED(*status) || WIFSIGNALED(*status))
            return true;
        self->command_is_stopped = WIFSTOPPED(*status);
    }
    return false;
}

static int await_command(struct supervisor *self, const sigset_t *signals)
{
    int status;
    while (!has_ended(self, &status)) {
        if (self->command_is_stopped && self->stop_request) {
            take_default_action(self->stop_request);
            self->stop_request = 0;
        }
        struct timespec timeout = clock_timespec(rescue_poll());
        siginfo_t info;
        if (sigtimedwait(signals, &info, &timeout) > 0 && info.si_signo != SIGCHLD)
            pass_on(self, &info);
    }
    return status;
}

/* A pipe's reader must see its end when the command closes it, so the supervisor keeps no copy.
 * Descriptors are replaced, not closed: a library that the user preloads may still use them. */
static void release_streams(void)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    DIR *folder = opendir("/proc/self/fd");
    for (const struct dirent *entry; folder && (entry = readdir(folder)) != NULL;) {
        int number = (int)strtol(entry->d_name, NULL, 10);
        bool is_inherited = !(fcntl(number, F_GETFD) & FD_CLOEXEC);
        if (is_inherited && number != STDERR_FILENO)
            dup2(nothing, number);
    }
    if (folder)
        closedir(folder);
}

_Noreturn static void supervise(pid_t command, const sigset_t *signals, char **arguments)
{
    release_streams();
    rescue_set_command(command);
    struct supervisor self = {command, sentinel_start(arguments, rescue_after_signal), 0, false};
    int status = await_command(&self, signals);
    sentinel_stop(&self.sentinel);
    if (WIFEXITED(status))
        rescue_after_exit(WEXITSTATUS(status));
    else
        rescue_after_signal();
    end_as_command_did(status);
}

void supervisor_start(char **arguments, bool is_launcher)
{
    sigset_t all, program_mask;
    struct sigaction on_child;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &program_mask);
    /* If SIGCHLD were ignored, the command's status would be lost. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    rescue_prepare(is_launcher);

    pid_t supervisor = getpid(), command = fork();
    if (command > 0)
        supervise(command, &all, arguments);
    if (command < 0) {
        message_print("cannot stay behind the command (%s). If it dies, `mpiprof recover` writes "
                      "its report.",
                      strerror(errno));
    } else {
        /* The supervisor cannot pass on a SIGKILL, so the kernel does. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != supervisor)
            raise(SIGKILL);
    }
    sigaction(SIGCHLD, &on_child, NULL);
    sigprocmask(SIG_SETMASK, &program_mask, NULL);
}
