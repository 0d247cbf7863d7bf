#include "common/core/output/trace_folder.h"

#include "common/base/text.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_of_rank(const char *name)
{
    size_t digits = strspn(name, "0123456789");
    return digits && strcmp(name + digits, TRACE_FILE_ENDING) == 0;
}

/* Returns whether it held nothing else. */
static bool visit_ranks_files(const char *path, bool removes)
{
    DIR *folder = opendir(path);
    bool is_ours = folder != NULL;
    for (const struct dirent *entry; folder && (entry = readdir(folder)) != NULL;) {
        const char *name = entry->d_name;
        if (!is_of_rank(name))
            is_ours &= strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
        else if (removes)
            unlinkat(dirfd(folder), name, 0);
    }
    if (folder)
        closedir(folder);
    return is_ours;
}

const char *trace_folder_obstacle(const char *stem, bool has_profile)
{
    char path[PATH_MAX] = "";
    struct stat status;
    text_append(path, sizeof path, "%s" TRACE_FOLDER_ENDING, stem);
    if (lstat(path, &status) != 0)
        return NULL;
    if (S_ISLNK(status.st_mode))
        return "is a symbolic link";
    if (S_ISDIR(status.st_mode) &&
        (!(status.st_mode & S_IWUSR) || access(path, R_OK | W_OK | X_OK) != 0))
        return "is protected";
    if (!visit_ranks_files(path, false))
        return "is not a trace that mpiprof wrote";
    /* Its profile may have been given another name. */
    return has_profile ? NULL : "was there already";
}

void trace_folder_prepare(const char *stem)
{
    char path[PATH_MAX] = "", profile[PATH_MAX] = "";
    struct stat status;
    text_append(path, sizeof path, "%s" TRACE_FOLDER_ENDING, stem);
    text_append(profile, sizeof profile, "%s.json", stem);
    mode_t mode = S_IRWXU;
    if (stat(profile, &status) == 0)
        mode |= (status.st_mode & S_IRGRP ? S_IRWXG : 0) | (status.st_mode & S_IROTH ? S_IRWXO : 0);
    if (mkdir(path, mode) == 0)
        return;
    visit_ranks_files(path, true);
    if (stat(path, &status) == 0)
        chmod(path, status.st_mode & (mode | S_ISGID));
}
