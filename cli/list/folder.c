#include "cli/list/folder.h"

#include "cli/list/profile_file.h"
#include "cli/list/snapshots.h"
#include "cli/progress.h"
#include "cli/snapshots/folder.h"
#include "common/base/text.h"
#include "common/core/output/notice.h"
#include "common/core/output/trace_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEEPEST_FOLDER = 16 };

struct walk {
    struct listing *listing;
    struct table users; /* a look-up may go over the network */
    size_t name_start;  /* in each path */
    size_t done, found;
};

static const char *user_name(struct walk *walk, uid_t user)
{
    struct table_entry *entry = table_claim(&walk->users, (uint64_t)user + 1);
    if (entry && !entry->value) {
        const struct passwd *account = getpwuid(user);
        char number[16];
        snprintf(number, sizeof number, "%u", user);
        entry->value = (void *)listing_keep(walk->listing, account ? account->pw_name : number);
    }
    return entry ? entry->value : NULL;
}

static bool has_ending(const char *name, const char *ending)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, ending) == 0;
}

/* The text report and the trace belong to the profile beside them. */
static bool is_beside_profile(int folder, const char *name)
{
    if (!has_ending(name, ".txt") && !has_ending(name, TRACE_FOLDER_ENDING))
        return false;
    char profile[PATH_MAX] = "";
    text_append(profile, sizeof profile, "%.*s.json", (int)(strrchr(name, '.') - name), name);
    return fstatat(folder, profile, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0;
}

static void read_file(struct walk *walk, int folder, const char *name, struct listed_file file)
{
    /* Its owner may have put something else in its place by now. */
    int descriptor =
        openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        listing_refuse_unreadable(walk->listing, file);
    } else if (!S_ISREG(status.st_mode)) {
        listing_refuse(walk->listing, file, FILE_FOREIGN, "it is not a regular file");
    } else {
        file.user = user_name(walk, status.st_uid);
        profile_file_list(walk->listing, file, descriptor);
    }
    if (descriptor >= 0)
        close(descriptor);
}

static bool read_folder(struct walk *walk, int folder, const char *path, int depth);

static void read_inner_folder(struct walk *walk, int folder, const char *name,
                              struct listed_file file, int depth)
{
    int inner = openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (inner >= 0 && has_ending(name, SNAPSHOT_FOLDER_ENDING)) {
        snapshots_list(walk->listing, file, inner);
        close(inner);
    } else if (!read_folder(walk, inner, file.path, depth)) {
        listing_refuse_unreadable(walk->listing, file);
    }
}

static void read_entry(struct walk *walk, int folder, const char *name, const char *path, int depth)
{
    struct listing *listing = walk->listing;
    struct listed_file file = {path, path + walk->name_start, NULL};
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        /* A draft is gone once its job has finished. */
        if (errno != ENOENT)
            listing_refuse_unreadable(listing, file);
        return;
    }
    file.user = user_name(walk, status.st_uid);
    if (S_ISLNK(status.st_mode))
        listing_refuse(listing, file, FILE_FOREIGN, "it is a symbolic link");
    else if (S_ISDIR(status.st_mode) && depth == DEEPEST_FOLDER)
        listing_refuse(listing, file, FILE_FOREIGN, "it is a folder that is nested too deeply");
    else if (S_ISDIR(status.st_mode))
        read_inner_folder(walk, folder, name, file, depth + 1);
    else if (!S_ISREG(status.st_mode))
        listing_refuse(listing, file, FILE_FOREIGN, "it is not a regular file");
    else if (has_ending(name, ".part"))
        listing_refuse(listing, file, FILE_DRAFT, "it is being written, or its writer died");
    else if (has_ending(name, NOTICE_ENDING))
        listing_refuse(listing, file, FILE_DRAFT, "it says how to get an unfinished job's report");
    else
        read_file(walk, folder, name, file);
}

/* Closes the folder, which is negative if it could not be opened. */
static bool read_folder(struct walk *walk, int folder, const char *path, int depth)
{
    struct dirent **entries = NULL;
    int count = folder >= 0 ? scandirat(folder, ".", &entries, NULL, NULL) : -1;
    int cause = errno;
    walk->found += count > 2 ? (size_t)count - 2 : 0;
    for (int index = 0; index < count; free(entries[index++])) {
        const char *name = entries[index]->d_name;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        progress_show("file", walk->done++, walk->found);
        size_t size = strlen(path) + strlen(name) + 2;
        char *inner_path = arena_array(&walk->listing->arena, size, 1);
        if (!inner_path || is_beside_profile(folder, name))
            continue;
        snprintf(inner_path, size, "%s%s%s", path, text_base_name(path)[0] ? "/" : "", name);
        read_entry(walk, folder, name, inner_path, depth);
    }
    free(entries);
    if (folder >= 0)
        close(folder);
    errno = cause;
    return count >= 0;
}

bool folder_list(struct listing *listing)
{
    const char *path = listing->folder;
    struct walk walk = {listing, .name_start = strlen(path) + (text_base_name(path)[0] != '\0')};
    table_init(&walk.users);
    bool is_read = read_folder(&walk, open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), path, 0);
    int cause = errno;
    table_release(&walk.users);
    progress_clear();
    errno = cause;
    return is_read;
}
