/* Works for 0.1 s, and then ends in the way that its arguments name. */
#include "tests/programs/sampling/burn.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int run_in_child(char **command)
{
    pid_t child = fork();
    if (child == 0 && command[0])
        execvp(command[0], command);
    if (child == 0) {
        BURN(0.05)
        exit(0);
    }
    int status;
    return waitpid(child, &status, 0) != child || status != 0;
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "";
    if (strcmp(way, "wrap") == 0)
        return run_in_child(argv + 2);
    BURN(0.1) // @work
    if (strcmp(way, "fork") == 0)
        return run_in_child(argv + 2);
    if (strcmp(way, "exec") == 0)
        execvp(argv[2], argv + 2);
    if (strcmp(way, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(way, "_exit") == 0)
        _exit(0);
    return 0;
}
