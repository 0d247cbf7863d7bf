#include "common/sources/io/paths.h"

#include "common/base/text.h"
#include "common/core/code/readable.h"

#include <fcntl.h>

bool io_path_is_readable(const char *path)
{
    for (const char *part = path; part && page_is_readable((uintptr_t)part);) {
        size_t bytes = page_of((uintptr_t)part) + SMALLEST_PAGE_BYTES - (uintptr_t)part;
        if (strnlen(part, bytes) < bytes)
            return true;
        part += bytes;
    }
    return false;
}

static bool is_under(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

bool io_path_is_kernels(const char *path)
{
    return is_under(path, "/proc") || is_under(path, "/sys") ||
           (is_under(path, "/dev") && !is_under(path, "/dev/shm"));
}

bool io_path_of_descriptor(char absolute[IO_PATH_BYTES], int descriptor)
{
    static const char folder[] = "/proc/thread-self/fd/", deleted[] = " (deleted)";
    char link[sizeof folder + 10] = "", *start = link + sizeof link - 1;
    unsigned rest = (unsigned)descriptor;
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    start = memcpy(start - strlen(folder), folder, sizeof folder - 1);

    long result = syscall(SYS_readlinkat, AT_FDCWD, start, absolute, IO_PATH_BYTES - 1);
    if (result <= 0 || absolute[0] != '/')
        return false;
    size_t length = (size_t)result;
    absolute[length] = '\0';
    if (length == IO_PATH_BYTES - 1)
        absolute[io_folder_length(absolute, length)] = '\0';
    else if (length >= sizeof deleted && strcmp(absolute + length - strlen(deleted), deleted) == 0)
        absolute[length - strlen(deleted)] = '\0';
    return true;
}

static bool find_start(char absolute[IO_PATH_BYTES], int folder, const char *path)
{
    absolute[0] = '\0';
    if (path[0] == '/')
        return true;
    if (folder != AT_FDCWD)
        return io_path_of_descriptor(absolute, folder);
    return syscall(SYS_getcwd, absolute, IO_PATH_BYTES - 1) > 0 && absolute[0] == '/';
}

bool io_path_make_absolute(char absolute[IO_PATH_BYTES], int folder, const char *path)
{
    if (!find_start(absolute, folder, path))
        return false;
    size_t length = strlen(absolute);
    length -= io_path_is_folder(absolute);
    /* The kernel's names have no links in them, so only there is ".." known to be the parent. */
    bool is_kernels_name = true;
    for (size_t bytes; *path; path += bytes + (path[bytes] == '/')) {
        bytes = strcspn(path, "/");
        if (bytes == 0 || (bytes == 1 && path[0] == '.'))
            continue;
        is_kernels_name &= bytes == 2 && text_starts_with(path, "..");
        if (is_kernels_name) {
            length = length ? io_folder_length(absolute, length) - 1 : 0;
            continue;
        }
        absolute[length++] = '/';
        if (length + bytes + 2 > IO_PATH_BYTES)
            break;
        memcpy(absolute + length, path, bytes);
        length += bytes;
    }
    if (length == 0)
        absolute[length++] = '/';
    absolute[length] = '\0';
    return true;
}
