#include "common/sources/coverage/unit.h"

#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/sources/coverage/libgcov.h"
#include "common/sources/coverage/reading.h"
#include "common/sources/coverage/rows.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <spawn.h>
#include <stdio.h>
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

/* Sets the reading's gcov to one of this major version of GCC. */
static bool gcov_choose(struct reading *reading, int version)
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

/* How both kinds of file begin. */
struct header {
    uint32_t magic;
    uint32_t version;
    uint32_t stamp; /* of one compilation */
};

static bool read_header(const char *path, struct header *header)
{
    char start[sizeof *header + 1];
    errno = ENODATA;
    if (text_read_file(path, start, sizeof start) != sizeof *header)
        return false;
    memcpy(header, start, sizeof *header);
    return true;
}

/* gcov copies a path's bytes into its JSON as they are, and jansson takes only UTF-8. So each odd
 * byte passes through jansson as one of these characters, which are for private use. */
enum { FIRST_STAND_IN = 0xf700, MOST_BYTES_FOR_ONE = sizeof "\\uf7ff" };

static size_t serve_with_stand_ins(void *buffer, size_t size, void *stream)
{
    char *text = buffer;
    size_t used = 0;
    for (int byte; used + MOST_BYTES_FOR_ONE <= size && (byte = getc_unlocked(stream)) != EOF;)
        if (byte >= 0x80 || (byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t'))
            used += (size_t)snprintf(text + used, size - used, "\\u%04x", FIRST_STAND_IN + byte);
        else
            text[used++] = (char)byte;
    return used;
}

static void restore_bytes(char *text)
{
    const unsigned char *next = (const unsigned char *)text;
    while (*next) {
        int character = *next == 0xef ? 0xf000 | (next[1] & 0x3f) << 6 | (next[2] & 0x3f) : 0;
        bool stands_in = (character & ~0xff) == FIRST_STAND_IN;
        *text++ = (char)(stands_in ? character : *next);
        next += stands_in ? 3 : 1;
    }
    *text = '\0';
}

/* A line of a template, or of a header's function, comes once for each copy. The rows merge. */
static bool add_line(struct reading *reading, const char *path, const json_t *line)
{
    json_int_t number = json_integer_value(json_object_get(line, "line_number"));
    const json_t *value = json_object_get(line, "count");
    json_int_t count = json_integer_value(value);
    if (number <= 0 || !json_is_integer(value))
        return number == 0;
    profile_add(reading->counts, ROWS_COUNTED_LINES,
                &(struct counted_line_row){path, number, reading->module});
    if (count != 0)
        profile_add(reading->counts, ROWS_LINE_COUNTS,
                    &(struct line_count_row){path, number, 0, count < 0 ? UNKNOWN : count});
    return true;
}

static bool add_file(struct reading *reading, const char *build_folder, const json_t *file)
{
    const char *name = json_string_value(json_object_get(file, "file"));
    const json_t *lines = json_object_get(file, "lines");
    char path[3 * PATH_MAX] = "";
    if (name && name[0] != '/' && build_folder)
        text_append(path, sizeof path, "%s/", build_folder);
    bool added = name && text_append(path, sizeof path, "%s", name);
    if (added)
        restore_bytes(path);
    for (size_t index = 0; added && index < json_array_size(lines); index++)
        added = add_line(reading, path, json_array_get(lines, index));
    return added;
}

/* Closes gcov's output. */
static bool add_unit(struct reading *reading, FILE *output)
{
    json_t *unit = json_load_callback(serve_with_stand_ins, output, 0, NULL);
    fclose(output);
    const char *folder = json_string_value(json_object_get(unit, "current_working_directory"));
    const json_t *files = json_object_get(unit, "files");
    bool added = json_array_size(files) > 0;
    for (size_t index = 0; added && index < json_array_size(files); index++)
        added = add_file(reading, folder, json_array_get(files, index));
    json_decref(unit);
    return added;
}

bool unit_read(struct reading *reading, const char *data_path)
{
    char link[PATH_MAX] = "";
    text_append(link, sizeof link, "%.*sgcno", (int)(strlen(data_path) - strlen("gcda")),
                data_path);
    const char *notes_path = link + strlen(reading->folder);
    struct header data, notes;
    if (!read_header(data_path, &data) || symlink(notes_path, link) != 0)
        return reading_fail(reading, "the counters cannot be written under TMPDIR (%s)",
                            strerror(errno));
    if (!read_header(notes_path, &notes))
        return reading_fail(reading,
                            "%s cannot be read (%s); keep the .gcno files where the compiler "
                            "wrote them",
                            notes_path, strerror(errno));
    if (notes.stamp != data.stamp)
        return reading_fail(reading, "%s is from another compilation than the code that ran",
                            notes_path);
    if (!reading->gcov && !gcov_choose(reading, gcov_major_version(data.version)))
        return false;
    FILE *output =
        output_of((const char *[]){reading->gcov, "--json-format", "--stdout", data_path, NULL});
    return (output && add_unit(reading, output)) ||
           reading_fail(reading, "%s gave no counts for %s", reading->gcov, notes_path);
}
