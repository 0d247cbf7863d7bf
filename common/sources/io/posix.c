/* Calls on descriptors and paths. */
#include "common/base/text.h"
#include "common/core/module.h"
#include "common/sources/io/callers.h"
#include "common/sources/io/counting.h"
#include "common/sources/io/descriptors.h"
#include "common/sources/io/paths.h"
#include "common/sources/io/slow_work.h"

#include <errno.h>
#include <fcntl.h>

bool io_begin(struct io_call *call, int descriptor)
{
    uint32_t file = io_descriptor_file(io_descriptor_find(descriptor), coarse_clock_read());
    if (file == IO_NOT_A_FILE || !io_admit(call))
        return false;
    if (UNLIKELY(!file))
        file = io_is_called_by_core(call) ? IO_NOT_A_FILE : io_descriptor_check(descriptor);
    if (file == IO_NOT_A_FILE || !io_enter(call) || !io_start(call, file, false))
        return false;
    io_remember(call, (unsigned)descriptor, io_descriptor_find(descriptor));
    return true;
}

void io_end(struct io_call *call, int64_t bytes)
{
    io_finish(call, bytes);
}

struct naming {
    int folder;
    const char *path;
    bool will_write;
    uint32_t file;
};

static void name_file(struct io_accounts *accounts, void *argument)
{
    struct naming *naming = argument;
    if (!io_path_make_absolute(accounts->path, naming->folder, naming->path))
        return;
    naming->file = io_path_is_kernels(accounts->path)
                       ? IO_NOT_A_FILE
                       : io_name_number(accounts->path, naming->will_write);
}

struct caller_check {
    uintptr_t return_address;
    bool is_librt;
};

static void check_caller(void *argument)
{
    struct caller_check *check = argument;
    uint32_t module = io_place_of(check->return_address).module;
    check->is_librt =
        module && text_starts_with_any(text_base_name(module_path(module)), "librt.so librt-2.");
}

/* Before glibc 2.34, shm_open() and shm_unlink() are in librt, and call our wrappers. */
static bool is_for_shared_memory(const struct io_call *call, const char *path)
{
    struct caller_check check = {call->return_address, false};
    if (text_starts_with(path, "/dev/shm/"))
        io_run_slowly(check_caller, &check);
    return check.is_librt;
}

static bool begin_path(struct io_call *call, struct naming *naming)
{
    /* Finding the name takes about as long as the call may, and is no useful work. */
    uint64_t start_ticks = clock_ticks();
    if (!io_path_is_readable(naming->path) || io_path_is_kernels(naming->path))
        return false;
    if (!naming->path[0] && naming->folder != AT_FDCWD)
        return io_begin(call, naming->folder);
    if (!io_is_own_process() || !io_enter(call))
        return false;
    call->start_ticks = start_ticks;
    if (is_for_shared_memory(call, naming->path))
        naming->file = IO_NOT_A_FILE;
    else if (call->accounts)
        name_file(call->accounts, naming);
    else
        io_accounts_share(name_file, naming);
    if (naming->file != IO_NOT_A_FILE)
        return io_start(call, naming->file, false);
    io_leave(call);
    return false;
}

bool io_begin_path(struct io_call *call, int folder, const char *path, bool will_write)
{
    if (io_is_called_by_core(call) || !io_admit(call))
        return false;
    int program_errno = errno;
    bool counts = begin_path(call, &(struct naming){folder, path, will_write, IO_NO_FILE});
    errno = program_errno;
    return counts;
}

bool io_begin_unnamed(struct io_call *call)
{
    return !io_is_called_by_core(call) && io_admit(call) && io_is_own_process() && io_enter(call) &&
           io_start(call, IO_NO_FILE, false);
}

void io_note_missed_open(const char *path)
{
    if (!io_was_missed && !surroundings_depth && !io_path_is_kernels(path))
        io_was_missed = true;
}

void io_end_open(struct io_call *call, int descriptor, FILE *stream)
{
    uint32_t file =
        descriptor >= 0 ? io_descriptor_opened(descriptor, call->file_number) : call->file_number;
    /* The path may have led to a pipe or a device. */
    if (file != call->file_number)
        io_move_call(call, file);
    if (file == IO_NOT_A_FILE)
        return;
    struct io_descriptor *entry = io_descriptor_find(descriptor);
    if (entry && stream) {
        entry->read_at = entry->write_at = NULL;
        entry->stream = stream;
    }
    io_finish(call, 0);
}
