#include "common/sources/coverage/gcov_tool.h"

#include "common/base/settings.h"
#include "common/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Before this, gcov has no JSON, or rounds the counts in it. */
enum { OLDEST_VERSION = 10 };

/* Unlike fork, posix_spawn copies no memory and runs none of MPI's fork handlers. */
static bool spawn(const char *const *command, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    char **environment = environment_with((char[]){"LC_ALL=C"}, "LD_PRELOAD=");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int cause = environment ? posix_spawnp(child, command[0], &actions, NULL,
                                           (char *const *)command, environment)
                            : ENOMEM;
    posix_spawn_file_actions_destroy(&actions);
    free(environment);
    errno = cause;
    return cause == 0;
}

/* A program that ignores or reaps its children takes the status, and the output must then tell. */
static bool ends_well(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    errno = ECANCELED;
    return status == 0;
}

/* On failure, errno says why. */
static FILE *output_of(const char *const *command)
{
    int output = memfd_create("gcov", MFD_CLOEXEC);
    if (output < 0)
        return NULL;
    pid_t child;
    bool ran = spawn(command, output, &child) && ends_well(child);
    FILE *stream = ran && lseek(output, 0, SEEK_SET) == 0 ? fdopen(output, "r") : NULL;
    if (!stream)
        close(output);
    return stream;
}

/* From "gcov (Debian 12.2.0-14) 12.2.0". 0 for other text, and -1 if the program cannot be run. */
static int version_of(const char *gcov)
{
    FILE *stream = output_of((const char *[]){gcov, "--version", NULL});
    if (!stream)
        return -1;
    char line[256];
    const char *end_of_vendor = fgets(line, sizeof line, stream) ? strstr(line, ") ") : NULL;
    fclose(stream);
    return end_of_vendor ? (int)strtol(end_of_vendor + 2, NULL, 10) : 0;
}

bool gcov_choose(struct reading *reading, int version)
{
    if (version < OLDEST_VERSION)
        return reading_fail(reading, "the code was built by a GCC older than %d", OLDEST_VERSION);
    snprintf(reading->gcov_of_version, sizeof reading->gcov_of_version, "gcov-%d", version);
    const char *asked = setting_value(SETTING_GCOV);
    const char *gcov = asked[0] ? asked : reading->gcov_of_version;
    int found = version_of(gcov);
    if (found != version && !asked[0])
        found = version_of(gcov = "gcov");
    if (found == version) {
        reading->gcov = gcov;
        return true;
    }
    char fault[128] = "";
    if (found < 0)
        text_append(fault, sizeof fault, "cannot be run (%s)", strerror(errno));
    else
        text_append(fault, sizeof fault, found ? "is GCC %d's" : "is not GCC's gcov", found);
    return reading_fail(reading,
                        "%s %s; set MPIPROF_GCOV to the gcov of GCC %d, which built the code", gcov,
                        fault, version);
}

FILE *gcov_run(const struct reading *reading, const char *data_path)
{
    return output_of((const char *[]){reading->gcov, "--json-format", "--stdout", data_path, NULL});
}
