#include "tests/unit/core/isolated.h"

#include "common/base/standard_error.h"

#include <CUnit/TestRun.h>
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only so that a deadlock ends. */
enum { HUNG_AFTER_S = 300, MOST_FAILURES_SHOWN = 10 };

static int run_in_child(void (*body)(void), const char *folder)
{
    char state[PATH_MAX + sizeof "/state"];
    snprintf(state, sizeof state, "%s/state", folder);
    if (chdir(folder) != 0 || clearenv() != 0 || setenv("MPIPROF_STATE_DIR", state, 1) != 0)
        return EXIT_FAILURE;
    alarm(HUNG_AFTER_S);

    unsigned inherited = CU_get_number_of_failure_records(), seen = 0;
    body();
    for (CU_pFailureRecord failure = CU_get_failure_list(); failure; failure = failure->pNext)
        if (++seen > inherited && seen <= inherited + MOST_FAILURES_SHOWN)
            printf("\n%s:%u: %s", failure->strFileName, failure->uiLineNumber,
                   failure->strCondition);
    fflush(stdout);
    return seen == inherited ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void run_isolated(void (*body)(void))
{
    char folder[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/mpiprof-unit-XXXXXX",
             temporary && temporary[0] == '/' ? temporary : "/tmp");
    REQUIRE(mkdtemp(folder));
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        _exit(run_in_child(body, folder));
    CU_ASSERT(child_succeeds(child));
    CU_ASSERT_EQUAL(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

bool child_succeeds(pid_t child)
{
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return false;
    if (WIFSIGNALED(status))
        printf("\na child was ended by signal %d", WTERMSIG(status));
    return status == 0;
}

void capture_messages(void)
{
    int file = open("messages", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    REQUIRE(file >= 0);
    dup2(file, STDERR_FILENO);
    close(file);
    standard_error_note();
}

const char *captured_messages(void)
{
    return contents_of("messages");
}

const char *contents_of(const char *path)
{
    static char text[8192];
    FILE *file = fopen(path, "r");
    text[file ? fread(text, 1, sizeof text - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
    return text;
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs(text, file);
    CU_ASSERT_EQUAL(fclose(file), 0);
}

int count_entries(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return -1;
    int count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2; /* "." and ".." */
}

int count_lines(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

uint32_t seeded_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * UINT64_C(2862933555777941757) + UINT64_C(3037000493);
    return (uint32_t)(*seed >> 32) % limit;
}
