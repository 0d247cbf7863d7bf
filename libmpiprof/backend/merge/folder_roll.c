#include "libmpiprof/backend/merge/folder_roll.h"

#include "common/base/clock.h"
#include "common/base/hash.h"
#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/settings.h"
#include "common/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNTER "counter" /* made by the one rank that counts */
#define NO_REPORT                                                                                  \
    "so the ranks do not merge their counts. `mpiprof run` or `mpiprof recover` reports them "     \
    "from "                                                                                        \
    "the state files."

enum {
    SIGNING_TIME_S = 5,   /* from this rank's signing until the last one's */
    COUNTING_TIME_S = 60, /* more, after which the counter is given up on */
    MEETING_TIME_S = 1,   /* in place of the first, for the second signing */
    FILE_TIME_STEP_S = 1, /* on the coarsest file systems */
    EARLY_NAPS_MS = 1024, /* in all */
    LONGEST_NAP_MS = 500,
    /* Jobs that the launcher does not name share these, and one that is killed leaves its own. */
    COMPLETE_NAMES = 16,
};

static struct {
    int ranks;
    int sign_error;
    bool is_known_complete;
    bool is_second;
    char parent[PATH_MAX];
    char folder[48];
    char file[48]; /* its name starts with the rank */
    uint64_t signed_ns;
    uint64_t oldest_unix_ns, first_signed_unix_ns; /* by the file system's clock */
} roll;

struct name {
    char text[128];
};

static struct name name_in(const char *folder, const char *file)
{
    struct name name = {""};
    text_append(name.text, sizeof name.text, "%s/%s", folder, file);
    return name;
}

static struct name complete_name(int number)
{
    struct name name = {""};
    text_append(name.text, sizeof name.text, "%s.complete%d", roll.folder, number);
    return name;
}

static uint64_t hash_of_job(void)
{
    static const char *const cray_names[] = {"PALS_APID", "ALPS_APP_ID"};
    char name[512];
    launcher_name_job(name, sizeof name);
    for (size_t index = 0; index < COUNT_OF(cray_names); index++)
        if (getenv(cray_names[index]))
            text_append(name, sizeof name, " %s", getenv(cray_names[index]));
    return hash_add(hash_add(hash_bytes(name, strlen(name)), (uint64_t)roll.ranks), geteuid());
}

/* Opened anew for each look, which makes an NFS client check what it has cached. */
static int open_parent(void)
{
    return open(roll.parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool sign_in(const char *folder, uint64_t lead_ns)
{
    int parent = realpath(folder, roll.parent) ? open_parent() : -1;
    struct name path = name_in(roll.folder, roll.file);
    struct stat status;
    bool is_signed = parent >= 0 &&
                     (mkdirat(parent, roll.folder, S_IRWXU) == 0 || errno == EEXIST) &&
                     mknodat(parent, path.text, S_IFREG | S_IRUSR, 0) == 0 &&
                     fstatat(parent, path.text, &status, 0) == 0;
    roll.sign_error = is_signed ? 0 : errno;
    if (is_signed && !roll.is_second)
        roll.first_signed_unix_ns = clock_timespec_ns(status.st_mtim);
    if (is_signed)
        roll.oldest_unix_ns = excess_u64(excess_u64(clock_timespec_ns(status.st_mtim), lead_ns),
                                         (uint64_t)FILE_TIME_STEP_S * NS_PER_S);
    close(parent);
    return is_signed;
}

/* As much of the report's folder as is the same for all ranks. */
static const char *output_folder(void)
{
    static char folder[PATH_MAX];
    text_copy(folder, sizeof folder, setting_value(SETTING_OUTPUT));
    folder[strcspn(folder, "%")] = '\0';
    folder[text_base_name(folder) - folder] = '\0';
    return folder[0] ? folder : ".";
}

/* By Hydra's word. Such ranks share memory, and need share no folder of the user's. Without PMI_FD
 * the job has no name, and only its output folder tells it from others. */
static bool are_on_one_host(void)
{
    const char *local_ranks = getenv("MPI_LOCALNRANKS");
    return getenv("PMI_FD") && local_ranks && strtol(local_ranks, NULL, 10) == roll.ranks;
}

void folder_roll_sign(int rank, int ranks, uint64_t lead_ns)
{
    roll.ranks = ranks;
    roll.signed_ns = clock_read_ns(CLOCK_MONOTONIC);
    text_append(roll.folder, sizeof roll.folder, ".mpiprof-ranks-%016" PRIx64, hash_of_job());
    text_append(roll.file, sizeof roll.file, "%d.%016" PRIx64, rank,
                hash_add(roll.signed_ns, (uint64_t)getpid()));
    if (are_on_one_host() && sign_in("/dev/shm", lead_ns))
        return;
    const char *temporary = getenv("TMPDIR");
    const char *const choices[] = {output_folder(), ".", temporary ? temporary : "/tmp"};
    for (size_t index = 0; index < COUNT_OF(choices); index++)
        if (sign_in(choices[index], lead_ns))
            return;
}

static DIR *list_folder(int parent, const char *name)
{
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *list = folder >= 0 ? fdopendir(folder) : NULL;
    if (!list)
        close(folder);
    return list;
}

/* Removes older jobs' files. Returns 0 if a rank comes twice, as two jobs then share the name. */
static int count_files(DIR *list, bool *is_seen)
{
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(list));) {
        char *end;
        unsigned long rank = strtoul(entry->d_name, &end, 10);
        struct stat status;
        if (end == entry->d_name || rank >= (unsigned long)roll.ranks ||
            fstatat(dirfd(list), entry->d_name, &status, 0) != 0)
            continue;
        if (clock_timespec_ns(status.st_mtim) < roll.oldest_unix_ns) {
            unlinkat(dirfd(list), entry->d_name, 0);
        } else if (is_seen[rank]) {
            return 0;
        } else {
            is_seen[rank] = true;
            count++;
        }
    }
    return count;
}

static int count_ranks(int parent)
{
    DIR *list = list_folder(parent, roll.folder);
    bool *is_seen = calloc((size_t)roll.ranks, sizeof *is_seen);
    int count = list && is_seen ? count_files(list, is_seen) : 0;
    free(is_seen);
    if (list)
        closedir(list);
    return count;
}

/* A rename does not replace a folder that holds files. */
static bool declare_complete(int parent)
{
    for (int number = 0; number < COMPLETE_NAMES; number++)
        if (renameat(parent, roll.folder, parent, complete_name(number).text) == 0)
            return true;
    return false;
}

/* Where only this rank can have moved the folder. */
static struct name own_name(void)
{
    struct name name = {""};
    text_append(name.text, sizeof name.text, "%s.%s", roll.folder, roll.file);
    return name;
}

static void remove_folder(int parent, const char *name)
{
    DIR *list = list_folder(parent, name);
    if (list) {
        for (const struct dirent *entry; (entry = readdir(list));)
            unlinkat(dirfd(list), entry->d_name, 0);
        closedir(list);
    }
    unlinkat(parent, name, AT_REMOVEDIR);
}

static void abandon(int parent)
{
    if (renameat(parent, roll.folder, parent, own_name().text) != 0)
        return;
    remove_folder(parent, own_name().text);
    if (roll.is_second)
        return;
    message_print("not all %d ranks were found through %.700s, " NO_REPORT " For one report, "
                  "preload the profiler in every rank, and set MPIPROF_OUTPUT to a folder that "
                  "they share with no other running job.",
                  roll.ranks, roll.parent);
}

/* Returns whether this rank's file is still in the folder, and the answer therefore open. */
static bool look(int parent, bool *is_counter)
{
    if (faccessat(parent, name_in(roll.folder, roll.file).text, F_OK, 0) != 0)
        return false;
    *is_counter = *is_counter ||
                  mknodat(parent, name_in(roll.folder, COUNTER).text, S_IFREG | S_IRUSR, 0) == 0;
    return !(*is_counter && count_ranks(parent) == roll.ranks && declare_complete(parent));
}

/* As look(), but closes a folder that has been open for too long. */
static bool take_turn(int parent, bool *is_counter, uint64_t waited_ns)
{
    bool is_overdue =
        *is_counter ? clock_read_ns(CLOCK_MONOTONIC) - roll.signed_ns >
                          (uint64_t)(roll.is_second ? MEETING_TIME_S : SIGNING_TIME_S) * NS_PER_S
                    : waited_ns > (uint64_t)COUNTING_TIME_S * NS_PER_S;
    if (!look(parent, is_counter))
        return false;
    if (is_overdue)
        abandon(parent);
    return !is_overdue;
}

static bool take_own_file_if_complete(int parent)
{
    for (int number = 0; number < COMPLETE_NAMES; number++) {
        struct name folder = complete_name(number);
        if (unlinkat(parent, name_in(folder.text, roll.file).text, 0) == 0) {
            unlinkat(parent, name_in(folder.text, COUNTER).text, 0);
            unlinkat(parent, folder.text, AT_REMOVEDIR);
            return true;
        }
    }
    return false;
}

void folder_roll_close_early(void)
{
    bool is_counter = false, is_open = !roll.sign_error;
    for (int nap_ms = 1; is_open; nap_ms *= 2) {
        bool is_last = nap_ms >= EARLY_NAPS_MS;
        int parent = open_parent();
        is_open = look(parent, &is_counter);
        if (!is_open)
            roll.is_known_complete = take_own_file_if_complete(parent);
        else if (is_last && is_counter) /* The next must be a rank that has come to the end. */
            unlinkat(parent, name_in(roll.folder, COUNTER).text, 0);
        close(parent);
        is_open = is_open && !is_last;
        if (is_open)
            poll(NULL, 0, nap_ms);
    }
}

static bool await_answer(void)
{
    uint64_t start_ns = clock_read_ns(CLOCK_MONOTONIC);
    bool is_counter = false, is_open = true;
    for (uint64_t nap_ms = 1; is_open; nap_ms = min_u64(2 * nap_ms, LONGEST_NAP_MS)) {
        int parent = open_parent();
        is_open = take_turn(parent, &is_counter, clock_read_ns(CLOCK_MONOTONIC) - start_ns);
        close(parent);
        if (is_open)
            poll(NULL, 0, (int)nap_ms);
    }
    int parent = open_parent();
    /* It is still there only if the folder could not be renamed, and must not be counted later. */
    unlinkat(parent, name_in(roll.folder, roll.file).text, 0);
    bool is_complete = take_own_file_if_complete(parent);
    close(parent);
    return is_complete;
}

bool folder_roll_is_complete(void)
{
    if (roll.is_known_complete)
        return true;
    if (roll.sign_error) {
        message_for_job("cannot write in the output, working or temporary folder (%s), " NO_REPORT,
                        strerror(roll.sign_error));
        return false;
    }
    return await_answer();
}

bool folder_roll_all_are_here(void)
{
    char parent[PATH_MAX];
    text_copy(parent, sizeof parent, roll.parent);
    text_append(roll.folder, sizeof roll.folder, "-end");
    roll.is_second = true;
    roll.signed_ns = clock_read_ns(CLOCK_MONOTONIC);
    roll.oldest_unix_ns = 0;
    /* Even if this seems to fail, the file may have been counted. */
    sign_in(parent, UINT64_MAX);
    return await_answer();
}

/* The file gets its rank's name only once it is whole. Another user's folder could hold anything.
 */
static bool write_own_file(int parent, const char *bytes, size_t count)
{
    struct name path = name_in(roll.folder, roll.file), unfinished = name_in(roll.folder, ".");
    text_append(unfinished.text, sizeof unfinished.text, "%s", roll.file);
    struct stat status;
    if ((mkdirat(parent, roll.folder, S_IRWXU) != 0 && errno != EEXIST) ||
        fstatat(parent, roll.folder, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    int file = openat(parent, unfinished.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (file < 0)
        return false;
    struct stat own;
    bool is_written = fstat(file, &own) == 0 && own.st_uid == status.st_uid;
    for (ssize_t written = 0; is_written && count > 0; bytes += written, count -= (size_t)written)
        is_written = (written = write(file, bytes, count)) > 0;
    is_written =
        close(file) == 0 && is_written && renameat(parent, unfinished.text, parent, path.text) == 0;
    int cause = errno;
    unlinkat(parent, unfinished.text, 0);
    errno = cause;
    return is_written;
}

/* Far cheaper than count_ranks(), which asks about each file. */
static bool may_have_all(int parent)
{
    int count = 0;
    DIR *list = list_folder(parent, roll.folder);
    for (const struct dirent *entry; list && (entry = readdir(list));)
        count += entry->d_name[0] != '.';
    if (list)
        closedir(list);
    return count >= roll.ranks;
}

enum folder_answer folder_roll_leave(const void *bytes, size_t count)
{
    text_append(roll.folder, sizeof roll.folder, "-parts");
    /* No rank comes here before all have signed. */
    roll.oldest_unix_ns = roll.first_signed_unix_ns;
    int parent = open_parent();
    enum folder_answer answer = FOLDER_AWAITS_OTHERS;
    if (!write_own_file(parent, bytes, count)) {
        message_print("cannot write in %.700s (%s), " NO_REPORT, roll.parent, strerror(errno));
        answer = FOLDER_FAILED;
    } else if (may_have_all(parent) && count_ranks(parent) == roll.ranks &&
               renameat(parent, roll.folder, parent, own_name().text) == 0) {
        answer = FOLDER_HAS_ALL;
    }
    close(parent);
    return answer;
}

static char *read_file(int folder, const char *name, size_t *count)
{
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    char *bytes =
        file >= 0 && fstat(file, &status) == 0 ? malloc((size_t)status.st_size + 1) : NULL;
    *count = 0;
    for (ssize_t got;
         bytes && (got = read(file, bytes + *count, (size_t)status.st_size - *count)) > 0;)
        *count += (size_t)got;
    if (file >= 0)
        close(file);
    return bytes;
}

void folder_roll_read_all(folder_reader *reader, void *context)
{
    int parent = open_parent();
    DIR *list = list_folder(parent, own_name().text);
    close(parent);
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        size_t count = 0;
        char *bytes =
            entry->d_name[0] != '.' ? read_file(dirfd(list), entry->d_name, &count) : NULL;
        if (bytes)
            reader(bytes, count, context);
        free(bytes);
    }
    if (list)
        closedir(list);
}

void folder_roll_remove_all(void)
{
    int parent = open_parent();
    remove_folder(parent, own_name().text);
    close(parent);
}
