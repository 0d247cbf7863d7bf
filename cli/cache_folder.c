#include "cli/cache_folder.h"

#include "common/base/text.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

bool cache_folder_find(char path[PATH_MAX])
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    path[0] = '\0';
    if (cache && cache[0] == '/')
        return text_append(path, PATH_MAX, "%s/mpiprof", cache);
    return home && home[0] == '/' && text_append(path, PATH_MAX, "%s/.cache/mpiprof", home);
}

bool cache_folder_make(const char *path)
{
    char parent[PATH_MAX];
    text_copy(parent, sizeof parent, path);
    mkdir(dirname(parent), S_IRWXU);
    return mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
}
