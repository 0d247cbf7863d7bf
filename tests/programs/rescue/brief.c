/* Ends at once: killed, with a failure, or for any other argument well. */
#include <signal.h>
#include <string.h>

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "";
    if (strcmp(way, "kill") == 0)
        raise(SIGKILL);
    return strcmp(way, "fail") == 0;
}
