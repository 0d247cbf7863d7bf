#include "cli/snapshots/folder.h"

#include "cli/cache_folder.h"
#include "cli/snapshots/file.h"
#include "common/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_START "mpiprof-"
#define REQUESTS "requests"

enum { PLACES = 2 }; /* beside the prefix, and in the starting folder */
enum { KEY_DIGITS = 16 };

/* The name does not come from the prefix, which may have a host's name or a process's id in it. */
static bool name_folder(const struct destination *destination, int place, char folder[PATH_MAX])
{
    struct prefix prefix;
    size_t folder_part = (size_t)(text_base_name(destination->pattern) - destination->pattern);
    destination_prefix(destination, destination_varies(destination, folder_part) ? 1 : place,
                       &prefix);
    folder[0] = '\0';
    return text_append(folder, PATH_MAX, "%.*s" FOLDER_START "%016" PRIx64 SNAPSHOT_FOLDER_ENDING,
                       (int)(text_base_name(prefix.path) - prefix.path), prefix.path,
                       destination_job_key(destination));
}

/* NFS remembers that a name was missing until the folder that would hold it is next opened. */
static void refresh_parent(const char *path)
{
    char copy[PATH_MAX];
    text_copy(copy, sizeof copy, path);
    int parent = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent >= 0)
        close(parent);
}

bool snapshot_folder_is_own(const char *folder)
{
    struct stat status;
    return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static bool name_link(const char *folder, char link[PATH_MAX])
{
    return cache_folder_find(link) &&
           text_append(link, PATH_MAX, "/%.*s" SNAPSHOT_FOLDER_ENDING,
                       (int)strlen(FOLDER_START) + KEY_DIGITS, text_base_name(folder));
}

bool snapshot_folder_link(const char *folder)
{
    char cache[PATH_MAX], link[PATH_MAX];
    return cache_folder_find(cache) && cache_folder_make(cache) && name_link(folder, link) &&
           symlink(folder, link) == 0;
}

/* Changes `folder` to the one that its link leads to, if that is this user's. */
static bool follow_link(char folder[PATH_MAX])
{
    char link[PATH_MAX], target[PATH_MAX] = "";
    if (!name_link(folder, link))
        return false;
    refresh_parent(link);
    if (readlink(link, target, sizeof target - 1) <= 0 || !snapshot_folder_is_own(target))
        return false;
    text_copy(folder, PATH_MAX, target);
    return true;
}

static bool exists(const char *path)
{
    return lstat(path, &(struct stat){0}) == 0;
}

/* Anyone can work out a job's key, and take its name first in a shared folder. The job then gets a
 * name with a random part. The hosts agree on one by its link, which only one of them can make. */
static bool make_under_other_name(char folder[PATH_MAX])
{
    char other[PATH_MAX] = "";
    uint64_t number = 0;
    if (follow_link(folder))
        return true;
    if (getrandom(&number, sizeof number, GRND_NONBLOCK) != sizeof number ||
        !text_append(other, sizeof other, "%.*s-%016" PRIx64 SNAPSHOT_FOLDER_ENDING,
                     (int)(strrchr(folder, '.') - folder), folder, number) ||
        mkdir(other, S_IRWXU) != 0)
        return false;
    if (!snapshot_folder_is_own(other) || (!snapshot_folder_link(other) && follow_link(folder)))
        rmdir(other);
    else
        text_copy(folder, PATH_MAX, other);
    return snapshot_folder_is_own(folder);
}

bool snapshot_folder_find(const struct destination *destination, char folder[PATH_MAX])
{
    char first[PATH_MAX];
    name_folder(destination, 0, first);
    for (int place = 0; place < PLACES; place++) {
        if (!name_folder(destination, place, folder) || (place && strcmp(folder, first) == 0))
            continue;
        refresh_parent(folder);
        if (exists(folder) && (snapshot_folder_is_own(folder) || follow_link(folder)))
            return true;
    }
    text_copy(folder, PATH_MAX, first);
    return false;
}

bool snapshot_folder_make(const struct destination *destination, char folder[PATH_MAX],
                          bool *is_new)
{
    for (int place = 0; place < PLACES; place++) {
        if (!name_folder(destination, place, folder))
            continue;
        *is_new = mkdir(folder, S_IRWXU) == 0;
        if (snapshot_folder_is_own(folder))
            return true;
        /* Some file systems keep no owners or modes. */
        if (*is_new)
            rmdir(folder);
        else if (exists(folder) && make_under_other_name(folder))
            return true;
    }
    return false;
}

static bool append_name(char path[PATH_MAX], const char *folder, const char *name)
{
    path[0] = '\0';
    return text_append(path, PATH_MAX, "%s/%s", folder, name);
}

void snapshot_folder_remove_if_empty(const char *folder)
{
    char path[PATH_MAX];
    if (append_name(path, folder, REQUESTS))
        unlink(path);
    if (rmdir(folder) == 0 && name_link(folder, path))
        unlink(path);
}

static glob_t list(const char *folder, const char *wildcards)
{
    char pattern[2 * PATH_MAX] = "";
    for (; *folder; folder++)
        text_append(pattern, sizeof pattern, strchr("*?[\\", *folder) ? "\\%c" : "%c", *folder);
    glob_t found = {0};
    if (text_append(pattern, sizeof pattern, "/%s", wildcards))
        glob(pattern, 0, NULL, &found);
    return found;
}

size_t snapshot_folder_remove(const char *folder)
{
    /* Also the drafts of writers that were killed. */
    glob_t files = list(folder, "*" SNAPSHOT_ENDING "*");
    size_t count = 0;
    for (size_t index = 0; index < files.gl_pathc; index++)
        count += unlink(files.gl_pathv[index]) == 0;
    globfree(&files);
    snapshot_folder_remove_if_empty(folder);
    return count;
}

glob_t snapshot_folder_files(const char *folder)
{
    return list(folder, "*" SNAPSHOT_ENDING);
}

glob_t snapshot_folders_in(const char *parent)
{
    return list(parent, FOLDER_START "*" SNAPSHOT_FOLDER_ENDING);
}

/* This host may not mount the file system that a link leads to. */
static void remove_if_dangling(const char *link)
{
    char target[PATH_MAX] = "";
    if (readlink(link, target, sizeof target - 1) > 0 && access(target, F_OK) != 0 &&
        errno == ENOENT && access(dirname(target), F_OK) == 0)
        unlink(link);
}

glob_t snapshot_folders_of_batch_jobs(void)
{
    char cache[PATH_MAX];
    glob_t links = cache_folder_find(cache) ? snapshot_folders_in(cache) : (glob_t){0};
    for (size_t index = 0; index < links.gl_pathc; index++)
        remove_if_dangling(links.gl_pathv[index]);
    return links;
}

static int open_requests(const char *folder, int flags)
{
    char path[PATH_MAX];
    errno = ENAMETOOLONG;
    if (!append_name(path, folder, REQUESTS))
        return -1;
    refresh_parent(path);
    return open(path, flags | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

uint64_t snapshot_folder_post(const char *folder, enum control_request request)
{
    int file = open_requests(folder, O_WRONLY | O_CREAT | O_APPEND);
    if (file < 0)
        return 0;
    off_t count = write(file, &(uint8_t){request}, 1) == 1 ? lseek(file, 0, SEEK_CUR) : 0;
    return close(file) == 0 && count > 0 ? (uint64_t)count : 0;
}

size_t snapshot_folder_read_requests(const char *folder, uint64_t *read_count, uint8_t *requests,
                                     size_t most)
{
    int file = open_requests(folder, O_RDONLY);
    struct stat status;
    /* A job that was taken for dead has lost its folder, and may have got another. */
    if (file < 0 ? errno == ENOENT
                 : fstat(file, &status) == 0 && (uint64_t)status.st_size < *read_count)
        *read_count = 0;
    if (file < 0)
        return 0;
    ssize_t count = pread(file, requests, most, (off_t)*read_count);
    close(file);
    *read_count += count > 0 ? (uint64_t)count : 0;
    return count > 0 ? (size_t)count : 0;
}
