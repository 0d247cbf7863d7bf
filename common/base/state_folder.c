#include "common/base/state_folder.h"

#include "common/base/text.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Anyone can create a name in /dev/shm first, so the default folder must prove to be ours. */
static bool is_private_folder(const char *folder)
{
    struct stat status;
    if (lstat(folder, &status) != 0)
        return false;
    errno = EACCES;
    return S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

bool state_folder_find(const char *asked, char folder[PATH_MAX])
{
    text_copy(folder, PATH_MAX, asked);
    if (!asked[0])
        text_append(folder, PATH_MAX, "/dev/shm/mpiprof-%u", geteuid());
    return asked[0] || is_private_folder(folder);
}

bool state_folder_make(const char *asked, char folder[PATH_MAX])
{
    state_folder_find(asked, folder);
    return (mkdir(folder, S_IRWXU) == 0 || errno == EEXIST) && state_folder_find(asked, folder);
}
