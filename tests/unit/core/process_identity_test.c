#include "common/base/process_identity.h"

#include "tests/unit/unit.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(a_killed_process_has_ended_while_it_still_frees_its_memory)
{
    enum { MEMORY_BYTES = 32 << 20 };
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    pid_t pid = fork();
    REQUIRE(pid >= 0);
    struct process_identity own = process_identity_own(), child;
    if (pid == 0) {
        if (mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED &&
            write(ends[1], &own, sizeof own) == sizeof own)
            pause();
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    REQUIRE(read(ends[0], &child, sizeof child) == sizeof child);
    close(ends[0]);
    CU_ASSERT(process_status_of(&child, &own) == PROCESS_STATUS_RUNNING);
    kill(pid, SIGKILL);
    CU_ASSERT(process_status_of(&child, &own) == PROCESS_STATUS_ENDED);
    waitpid(pid, NULL, 0);
}
