/* Starts as an MPI on PMI-2 does, which none of Debian's is, and prints whose keys it then finds.
 * Rank 1 stands for a rank without the profiler. */
#include "libmpiprof/backend/merge/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int number(const char *variable)
{
    const char *value = getenv(variable);
    return value ? (int)strtol(value, NULL, 10) : -1;
}

static void await_reply(const char *expected)
{
    char reply[1024] = "";
    for (size_t length = 0; !strstr(reply, expected);) {
        ssize_t count = read(number("PMI_FD"), reply + length, sizeof reply - 1 - length);
        if (count <= 0)
            exit(EXIT_FAILURE);
        length += (size_t)count;
    }
}

static void ask(const char *request, const char *expected)
{
    dprintf(number("PMI_FD"), "%-6zu%s", strlen(request), request);
    await_reply(expected);
}

int main(void)
{
    int rank = number("PMI_RANK");
    if (rank != 1)
        pmi_store.before_init();
    dprintf(number("PMI_FD"), "cmd=init pmi_version=2 pmi_subversion=0\n");
    await_reply("\n");
    char greeting[64];
    snprintf(greeting, sizeof greeting, "cmd=fullinit;pmirank=%d;threaded=FALSE;", rank);
    ask(greeting, "cmd=fullinit-response;");
    ask("cmd=kvs-fence;", "cmd=kvs-fence-response;");
    if (pmi_store.after_init())
        printf("%d%d%d\n", pmi_store.has_key_of(0), pmi_store.has_key_of(1),
               pmi_store.has_key_of(2));
    ask("cmd=finalize;", "cmd=finalize-response;");
    return 0;
}
