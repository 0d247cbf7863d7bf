#include "common/base/standard_error.h"

#include "common/base/descriptors.h"
#include "common/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

static struct {
    bool is_noted, was_open, may_be_replaced, guards_fork;
    dev_t device;
    ino_t inode;
    _Atomic int duplicate;
} original = {.duplicate = -1};

void standard_error_note(void)
{
    struct stat status = {0};
    /* One that closes at exec was not inherited: an earlier constructor has opened it. */
    original.was_open = fcntl(STDERR_FILENO, F_GETFD) == 0 && fstat(STDERR_FILENO, &status) == 0;
    original.device = status.st_dev;
    original.inode = status.st_ino;
    original.is_noted = true;
}

static bool is_original(int descriptor)
{
    /* Another library's constructor may call the profiler before ours has run. */
    if (!original.is_noted)
        standard_error_note();
    struct stat status;
    return original.was_open && descriptor >= 0 && fstat(descriptor, &status) == 0 &&
           status.st_dev == original.device && status.st_ino == original.inode;
}

/* The program may have closed it, and been given its number. */
static bool has_duplicate(void)
{
    return is_original(original.duplicate) && fcntl(original.duplicate, F_GETFD) == FD_CLOEXEC;
}

void standard_error_note_late_load(void)
{
    original.may_be_replaced = true;
}

static bool is_same_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == original.device &&
           status.st_ino == original.inode;
}

/* It has been written to, but not as stderr, and neither the parent nor stdout goes there. */
static bool looks_like_data(void)
{
    char parents[64] = "";
    struct stat status;
    text_append(parents, sizeof parents, "/proc/%d/fd/2", (int)getppid());
    return fstat(STDERR_FILENO, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
           fwide(stderr, 0) == 0 && !is_same_file(parents) && !is_original(STDOUT_FILENO);
}

int standard_error_descriptor(void)
{
    if (original.may_be_replaced && looks_like_data())
        original.was_open = false;
    original.may_be_replaced = false;
    if (has_duplicate())
        return original.duplicate;
    return is_original(STDERR_FILENO) ? STDERR_FILENO : -1;
}

static void drop_duplicate(void)
{
    int program_errno = errno;
    if (has_duplicate())
        close(original.duplicate);
    original.duplicate = -1;
    errno = program_errno;
}

void standard_error_keep(void)
{
    if (original.may_be_replaced || standard_error_descriptor() != STDERR_FILENO)
        return;
    original.guards_fork = original.guards_fork || pthread_atfork(NULL, NULL, drop_duplicate) == 0;
    if (original.guards_fork)
        original.duplicate = descriptor_copy_high(STDERR_FILENO);
}

static int is_mpi_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    const char *name = text_base_name(library->dlpi_name);
    return text_starts_with(name, "libmpi") && !text_starts_with(name, "libmpiprof");
}

void standard_error_keep_if_rank(void)
{
    if (dl_iterate_phdr(is_mpi_library, NULL))
        standard_error_keep();
}

__attribute__((constructor)) static void note_at_load(void)
{
    int program_errno = errno;
    if (!original.is_noted)
        standard_error_note();
    standard_error_keep_if_rank();
    errno = program_errno;
}
