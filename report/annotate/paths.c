#include "report/annotate/paths.h"

#include "common/base/text.h"

#include <string.h>

const char *path_tidied(const char *path, struct arena *arena)
{
    char *tidied = arena_array(arena, strlen(path) + 1, 1);
    if (!tidied)
        return NULL;
    char *start = tidied, *end;
    if (*path == '/')
        *start++ = '/';
    for (end = start; *(path += strspn(path, "/")); *end = '\0') {
        size_t length = strcspn(path, "/");
        const char *last = text_base_name(start);
        if (length == 2 && text_starts_with(path, "..") && *last && strcmp(last, "..") != 0) {
            end = start + (last - start) - (last > start);
        } else if (length != 1 || *path != '.') {
            if (end > start)
                *end++ = '/';
            end = mempcpy(end, path, length);
        }
        path += length;
    }
    return tidied;
}

size_t path_common_end(const char *a, const char *b)
{
    size_t a_left = strlen(a), b_left = strlen(b), names = 0;
    while (a_left > 0 && b_left > 0 && a[a_left - 1] == b[b_left - 1]) {
        a_left--;
        b_left--;
        names += a[a_left] != '/' && (a_left == 0 || a[a_left - 1] == '/') &&
                 (b_left == 0 || b[b_left - 1] == '/');
    }
    return names;
}

bool path_ends_in(const char *path, const char *end)
{
    size_t names = path_common_end(end, end);
    return names > 0 && path_common_end(path, end) == names;
}
