#include "common/sources/python/files.h"

#include "common/base/descriptor_turns.h"
#include "common/base/system_library.h"
#include "common/base/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static char start_folder[PATH_MAX];

enum python_file_kind python_file_kind_of(const char *name)
{
    if (is_python_package(name))
        return strstr(name, "-packages/mpi4py/") ? FILE_MPI4PY : FILE_PACKAGE;
    if (!is_python_standard(name))
        return name[0] == '<' ? FILE_GENERATED : FILE_USERS;
    const char *frozen = name[0] == '<' ? name + strlen("<frozen ") : "";
    bool imports =
        text_starts_with_any(frozen, "importlib zipimport getpath") || strstr(name, "/importlib/");
    return imports ? FILE_IMPORT : FILE_STANDARD;
}

void python_files_open(void)
{
    if (!getcwd(start_folder, sizeof start_folder))
        start_folder[0] = '\0';
}

/* System calls, since libc's may be wrapped, and are points of cancellation. */
static int open_path(int folder, const char *name)
{
    return (int)syscall(SYS_openat, folder, name, O_PATH | O_CLOEXEC);
}

static int open_from_either_folder(const char *name)
{
    int file = open_path(AT_FDCWD, name);
    int folder = file < 0 ? open_path(AT_FDCWD, start_folder) : -1;
    if (folder >= 0) {
        file = open_path(folder, name);
        syscall(SYS_close, folder);
    }
    return file;
}

/* realpath() may allocate, so the kernel is asked. */
static void read_path(int file, char path[PATH_MAX])
{
    enum { DIGITS = 10 };
    char link[64] = "/proc/thread-self/fd/", digits[DIGITS + 1] = "";
    char *first = digits + DIGITS;
    do
        *--first = (char)('0' + file % 10);
    while (file /= 10);
    text_copy(link + strlen(link), sizeof digits, first);
    long length = syscall(SYS_readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);
    if (length > 0)
        path[length] = '\0';
}

void python_file_resolve(char name[PATH_MAX])
{
    /* The usual name needs no question to a file system that a whole job may share. */
    bool is_plain = name[0] == '/' && !strstr(name, "/./") && !strstr(name, "/../");
    if (is_plain || name[0] == '<')
        return;
    DESCRIPTOR_TURN(wait);
    int file = open_from_either_folder(name);
    if (file < 0)
        return;
    read_path(file, name);
    syscall(SYS_close, file);
}
