#include "common/core/process/own_rank.h"

#include "common/base/launcher.h"
#include "common/base/settings.h"
#include "common/base/state_folder.h"
#include "common/base/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ANCESTORS = 8 };

/* 0 if the process is part of a launcher, or cannot be seen. */
static long parent_unless_launcher(long pid)
{
    char path[64] = "", text[256];
    text_append(path, sizeof path, "/proc/%ld/stat", pid);
    /* "PID (NAME) STATE PARENT" */
    size_t length = text_read_file(path, text, sizeof text);
    char *name = memchr(text, '(', length), *end = memrchr(text, ')', length);
    if (!name || !end || strlen(end) < strlen(") S 1"))
        return 0;
    *end = '\0';
    if (launcher_is_called(name + 1) || launcher_has_helper_called(name + 1))
        return 0;
    return strtol(end + strlen(") S "), NULL, 10);
}

bool own_rank_is_inherited(void)
{
    long ancestors[MOST_ANCESTORS];
    size_t count = 0;
    for (long pid = getppid(), parent;
         count < MOST_ANCESTORS && (parent = parent_unless_launcher(pid)) > 0; pid = parent)
        ancestors[count++] = pid;

    char asked[SETTING_VALUE_BYTES], path[PATH_MAX];
    setting_read_early(SETTING_STATE_DIR, asked);
    DIR *folder = count && state_folder_find(asked, path) ? opendir(path) : NULL;
    bool is_inherited = false;
    for (const struct dirent *entry; folder && (entry = readdir(folder)) != NULL;)
        for (size_t index = 0; index < count; index++)
            is_inherited |= strtol(entry->d_name, NULL, 10) == ancestors[index] &&
                            strstr(entry->d_name, STATE_FILE_ENDING);
    if (folder)
        closedir(folder);
    return is_inherited;
}
