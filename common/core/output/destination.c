#include "common/core/output/destination.h"

#include "common/base/clock.h"
#include "common/base/hash.h"
#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/settings.h"
#include "common/base/surroundings.h"
#include "common/base/text.h"
#include "common/core/output/publish.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_NAME "mpiprof-%e-%nr-%j"
/* No user can type the last placeholder, which stands for nothing. So the pattern alone marks the
 * log folder, also in a state file. */
#define LOG_NAME DEFAULT_NAME "%l"

/* Leaves room in a file's name for a number and the endings. */
enum { LONGEST_FALLBACK_NAME = 200 };

static void start_here(struct destination *destination, const char *pattern)
{
    text_copy(destination->pattern, sizeof destination->pattern, pattern);
    if (!getcwd(destination->start_folder, sizeof destination->start_folder))
        text_copy(destination->start_folder, sizeof destination->start_folder, ".");
}

static void aim_at_log(struct destination *destination, const char *folder)
{
    for (; *folder; folder++)
        text_append(destination->pattern, PATH_MAX - sizeof "/" LOG_NAME,
                    *folder == '%' ? "%%%c" : "%c", *folder);
    text_append(destination->pattern, PATH_MAX, "/%s", LOG_NAME);
}

bool destination_is_log(const struct destination *destination)
{
    return strcmp(text_base_name(destination->pattern), LOG_NAME) == 0;
}

void destination_init(struct destination *destination)
{
    const char *run_started = setting_value(SETTING_RUN_STARTED);
    memset(destination, 0, sizeof *destination);
    start_here(destination, setting_value(SETTING_OUTPUT));
    if (settings_are_for_log())
        aim_at_log(destination, setting_value(SETTING_LOG_DIR));
    destination->run_started_unix_ns =
        run_started[0] ? strtoull(run_started, NULL, 10) : clock_read_ns(CLOCK_REALTIME);
    text_append(destination->program, sizeof destination->program, "%.100s",
                program_invocation_short_name);
    if (launcher_job_id())
        text_copy(destination->batch_job, sizeof destination->batch_job,
                  text_base_name(launcher_job_id()));
    launcher_name_batch(destination->batch_array, sizeof destination->batch_array);
    gethostname(destination->host, HOST_NAME_MAX);
    destination->pid = getpid();
    destination->ranks = 1;
}

#define COPY(to, from) text_copy(to, sizeof(to), from)

/* Of the ends of long paths; no module has these numbers. */
enum { PATTERN_OWNER = INT32_MAX - 1, START_FOLDER_OWNER };

static void save_path(char *start, size_t size, uint32_t owner, const char *path,
                      struct path_end_record *(*add_end)(void))
{
    text_copy(start, size, path);
    if (strlen(start) == size - 1)
        path_end_fill(add_end(), owner, path + size - 1);
}

void destination_save(const struct destination *destination, struct launch_record *launch,
                      struct path_end_record *(*add_end)(void))
{
    launch->run_started_unix_ns = destination->run_started_unix_ns;
    COPY(launch->program, destination->program);
    COPY(launch->batch_job, destination->batch_job);
    save_path(launch->output, sizeof launch->output, PATTERN_OWNER, destination->pattern, add_end);
    save_path(launch->start_folder, sizeof launch->start_folder, START_FOLDER_OWNER,
              destination->start_folder, add_end);
}

/* A path that has lost its end would name another place, and becomes "". */
static void restore_path(char path[PATH_MAX], const char *start, size_t size, uint32_t owner,
                         const struct state_image *image)
{
    text_copy(path, PATH_MAX, strlen(start) < size - 1 ? start : "");
    FOR_EACH_RECORD (path_end_record, end, image, RECORD_PATH_END)
        if (end->owner == owner && strlen(start) == size - 1)
            path_join(path, start, end);
}

void destination_restore(struct destination *destination, const struct state_image *image)
{
    const struct process_record *process = image->process;
    const struct launch_record *launch = image->launch;
    *destination = (struct destination){.run_started_unix_ns = launch->run_started_unix_ns,
                                        .pid = (int)process->pid,
                                        .ranks = (int)process->ranks,
                                        .spawned = launch->spawned};
    restore_path(destination->pattern, launch->output, sizeof launch->output, PATTERN_OWNER, image);
    restore_path(destination->start_folder, launch->start_folder, sizeof launch->start_folder,
                 START_FOLDER_OWNER, image);
    if (!destination->start_folder[0])
        COPY(destination->start_folder, ".");
    COPY(destination->program, text_base_name(launch->program));
    COPY(destination->batch_job, text_base_name(launch->batch_job));
    COPY(destination->batch_array, destination->batch_job);
    if (launcher_job_id() && strcmp(launcher_job_id(), launch->batch_job) == 0)
        launcher_name_batch(destination->batch_array, sizeof destination->batch_array);
    COPY(destination->host, text_base_name(process->host));
    COPY(destination->launch, launch->job);
}

void destination_redirect(struct destination *destination, const char *pattern)
{
    static uint64_t first_call_unix_ns;
    if (!first_call_unix_ns)
        first_call_unix_ns = clock_read_ns(CLOCK_REALTIME);
    destination->run_started_unix_ns = first_call_unix_ns;
    start_here(destination, pattern);
}

static uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

static bool is_named_by_launcher(const struct destination *destination)
{
    return destination->ranks > 1 && destination->launch[0];
}

uint64_t destination_job_key(const struct destination *destination)
{
    if (is_named_by_launcher(destination))
        return hash_add(hash_text(destination->launch), (uint64_t)destination->ranks);
    return hash_add(hash_add(hash_text(destination->host), (uint64_t)destination->pid),
                    destination->run_started_unix_ns);
}

bool destination_varies(const struct destination *destination, size_t length)
{
    const char *pattern = destination->pattern;
    for (size_t index = 0; index < length && pattern[index]; index++)
        if (pattern[index] == '%' && pattern[index + 1] &&
            strchr(destination->batch_job[0] ? "hp" : "hpj", pattern[++index]))
            return true;
    bool has_default_name = length > strlen(pattern) && !text_base_name(pattern)[0];
    return has_default_name && !destination->batch_job[0];
}

static void name_launch(const struct destination *destination, struct prefix *prefix)
{
    /* A batch job's number with no step's after it names every launch in that job. */
    bool is_ambiguous = is_named_by_launcher(destination) &&
                        destination->launch[strlen(destination->launch) - 1] == '.';
    if (!is_ambiguous && !destination->is_early && !destination->dump)
        text_append(prefix->launch, sizeof prefix->launch, "%016" PRIx64,
                    hash_add(destination_job_key(destination), hash_text(destination->batch_job)));
}

static void append_placeholder(const struct destination *destination, char letter, char *path)
{
    if (letter == 'e')
        text_append(path, PATH_MAX, "%s", destination->program);
    else if (letter == 'n')
        text_append(path, PATH_MAX, "%d", destination->ranks);
    else if (letter == 'h')
        text_append(path, PATH_MAX, "%s", destination->host);
    else if (letter == 'j' && destination->batch_job[0])
        text_append(path, PATH_MAX, "%s", destination->batch_job);
    else if (letter == 'j' || letter == 'p')
        text_append(path, PATH_MAX, "%d", destination->pid);
    else if (letter == '%')
        text_append(path, PATH_MAX, "%%");
}

static void append_pattern(const struct destination *destination, const char *pattern, char *path)
{
    for (; *pattern; pattern++)
        if (pattern[0] == '%' && pattern[1])
            append_placeholder(destination, *++pattern, path);
        else
            text_append(path, PATH_MAX, "%c", *pattern);
}

static void prefix_as_asked(const struct destination *destination, struct prefix *prefix)
{
    *prefix = (struct prefix){.replaces_before_unix_ns = destination->run_started_unix_ns,
                              .exit_status = destination->exit_status};
    COPY(prefix->batch_job, destination->batch_array);
    name_launch(destination, prefix);
    if (destination->pattern[0] != '/')
        text_append(prefix->path, PATH_MAX, "%s/", destination->start_folder);
    append_pattern(destination, destination->pattern, prefix->path);

    /* "out" may well name out.txt beside a folder "out"; ".", ".." and "out/" cannot. */
    const char *name = text_base_name(prefix->path);
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        text_append(prefix->path, PATH_MAX, "/");
    if (!text_base_name(prefix->path)[0]) {
        append_pattern(destination, DEFAULT_NAME, prefix->path);
        prefix->replaces_before_unix_ns = 0;
    } else if (destination->spawned) {
        append_pattern(destination, ".spawned-%h-%p", prefix->path);
    }
    if (destination->is_early)
        text_append(prefix->path, PATH_MAX, ".early");
    if (destination->dump)
        text_append(prefix->path, PATH_MAX, ".dump%d", destination->dump);
    if (destination->dumps_one_rank)
        text_append(prefix->path, PATH_MAX, ".rank%d", destination->rank);
}

void destination_prefix(const struct destination *destination, int choice, struct prefix *prefix)
{
    prefix_as_asked(destination, prefix);
    if (choice == 0 || destination_is_log(destination))
        return;
    char name[LONGEST_FALLBACK_NAME];
    text_copy(name, sizeof name, text_base_name(prefix->path));
    const char *temporary = getenv("TMPDIR");
    if (!temporary || temporary[0] != '/')
        temporary = "/tmp";
    prefix->replaces_before_unix_ns = 0;
    prefix->path[0] = '\0';
    text_append(prefix->path, PATH_MAX, "%s/%s",
                choice == 1 ? destination->start_folder : temporary, name);
}

static bool find_fallback(const struct destination *destination, char stem[PATH_MAX])
{
    struct prefix fallback;
    for (int choice = 1; choice < PREFIX_CHOICES; choice++) {
        destination_prefix(destination, choice, &fallback);
        if (publish_check_writable(&fallback, stem))
            return true;
    }
    return false;
}

void destination_check(struct destination *destination)
{
    if (destination->checked || destination_is_log(destination) || !launcher_is_first_process())
        return;
    destination->checked = true;
    struct surroundings saved;
    surroundings_hold(&saved);
    struct prefix asked;
    char stem[PATH_MAX];
    destination_prefix(destination, 0, &asked);
    if (!publish_check_writable(&asked, stem)) {
        const char *cause = strerror(errno);
        destination->warned = true;
        if (find_fallback(destination, stem))
            message_print("cannot write %.700s.txt (%s); the report will be in %.700s.txt. Set "
                          "MPIPROF_OUTPUT to a writable path.",
                          asked.path, cause, stem);
        else
            message_print("cannot write %.700s.txt (%s), nor in the working or temporary folder; "
                          "there will be no report. Set MPIPROF_OUTPUT to a writable path.",
                          asked.path, cause);
    }
    surroundings_restore(&saved);
}
