#include "common/sources/io/descriptors.h"

#include "common/base/descriptor_turns.h"
#include "common/base/hash.h"
#include "common/base/kernel_memory.h"
#include "common/base/text.h"
#include "common/sources/io/paths.h"
#include "common/sources/io/slow_work.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

enum { CHUNK_BYTES = IO_DESCRIPTORS_PER_CHUNK * sizeof(struct io_descriptor) };

struct io_descriptor *_Atomic io_descriptor_chunks[IO_DESCRIPTOR_CHUNKS];
FAST_THREAD_LOCAL bool io_may_be_child;

static pid_t own_process;

bool io_is_own_process(void)
{
    bool is_own = getpid() == own_process;
    io_may_be_child = !is_own;
    return is_own;
}

/* NULL when out of memory, and for a number that is out of range. Changes errno. */
static struct io_descriptor *claim(int descriptor)
{
    unsigned index = (unsigned)descriptor / IO_DESCRIPTORS_PER_CHUNK;
    struct io_descriptor *chunk = index < IO_DESCRIPTOR_CHUNKS && !io_descriptor_chunks[index]
                                      ? memory_map(CHUNK_BYTES)
                                      : NULL;
    if (chunk) {
        /* The child of a raw fork shares the state file, and with no entries it counts nothing. */
        kernel_madvise(chunk, CHUNK_BYTES, MADV_WIPEONFORK);
        if (!atomic_compare_exchange_strong(&io_descriptor_chunks[index],
                                            &(struct io_descriptor *){NULL}, chunk))
            kernel_munmap(chunk, CHUNK_BYTES);
    }
    return io_descriptor_find(descriptor);
}

static void fill(struct io_descriptor *entry, uint32_t file, uint64_t identity)
{
    entry->stream = NULL;
    entry->user = NULL;
    entry->identity = identity;
    entry->file = file;
}

struct inode {
    unsigned mode; /* 0 if the descriptor is not open */
    uint64_t identity;
};

static NOT_INLINE struct inode inode_by_fstat(int descriptor)
{
    struct stat status;
    if (syscall(SYS_fstat, descriptor, &status) != 0)
        return (struct inode){0};
    return (struct inode){status.st_mode, hash_add(hash_add(0, status.st_dev), status.st_ino)};
}

/* On a network file system, fstat() would ask the server, and may first write back the file. */
static struct inode inode_of(int descriptor)
{
    struct statx status;
    if (syscall(SYS_statx, descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                STATX_TYPE | STATX_INO, &status) != 0)
        return errno == EBADF ? (struct inode){0} : inode_by_fstat(descriptor);
    uint64_t device = makedev(status.stx_dev_major, status.stx_dev_minor);
    return (struct inode){status.stx_mode | S_IRUSR, hash_add(hash_add(0, device), status.stx_ino)};
}

struct naming {
    int descriptor;
    bool is_disk;
    uint32_t file;
};

/* Of what is in /dev/shm, shm_open() alone adds that flag. */
static bool is_shared_memory(const char *path, long flags)
{
    return text_starts_with(path, "/memfd:") ||
           (text_starts_with(path, "/dev/shm/") && (flags & O_NOFOLLOW));
}

static void name_file(void *argument)
{
    struct naming *naming = argument;
    char path[IO_PATH_BYTES] = "";
    long flags = syscall(SYS_fcntl, naming->descriptor, F_GETFL);
    if (!io_path_of_descriptor(path, naming->descriptor))
        naming->file = path[0] && path[0] != '/' ? IO_NOT_A_FILE : IO_NO_FILE;
    else if (!naming->is_disk && (io_path_is_kernels(path) || is_shared_memory(path, flags)))
        naming->file = IO_NOT_A_FILE;
    else
        naming->file = io_name_number(path, (flags & O_ACCMODE) != O_RDONLY);
}

static uint32_t file_of(int descriptor, struct inode inode, uint32_t expected)
{
    if (!S_ISREG(inode.mode) && !S_ISDIR(inode.mode) && !S_ISBLK(inode.mode))
        return IO_NOT_A_FILE;
    struct naming naming = {descriptor, S_ISBLK(inode.mode), expected};
    if (expected == IO_NO_FILE)
        io_run_slowly(name_file, &naming);
    return naming.file;
}

static uint32_t update(int descriptor, bool is_new, uint32_t expected)
{
    int program_errno = errno;
    struct inode inode = inode_of(descriptor);
    struct io_descriptor *entry = inode.mode ? claim(descriptor) : NULL;
    uint32_t file = entry ? entry->file : IO_NOT_A_FILE;
    if (entry && (is_new || !file || entry->identity != inode.identity)) {
        file = file_of(descriptor, inode, expected);
        fill(entry, file, inode.identity);
    }
    if (entry)
        entry->checked_at = coarse_clock_read();
    errno = program_errno;
    return file;
}

uint32_t io_descriptor_check(int descriptor)
{
    return descriptor >= 0 && io_is_own_process() ? update(descriptor, false, IO_NO_FILE)
                                                  : IO_NOT_A_FILE;
}

uint32_t io_descriptor_opened(int descriptor, uint32_t file)
{
    return update(descriptor, true, file);
}

void io_descriptors_forget(int64_t first, int64_t last)
{
    int64_t end = (int64_t)min_u64((uint64_t)last + 1,
                                   (uint64_t)IO_DESCRIPTOR_CHUNKS * IO_DESCRIPTORS_PER_CHUNK);
    bool is_own = false;
    for (int64_t descriptor = first; descriptor >= 0 && descriptor < end; descriptor++) {
        struct io_descriptor *entry = io_descriptor_find((int)descriptor);
        if (!entry) {
            descriptor |= IO_DESCRIPTORS_PER_CHUNK - 1;
        } else if (entry->file) {
            is_own = is_own || (!thread_has_own_descriptors && io_is_own_process());
            if (!is_own)
                return;
            entry->file = 0;
        }
    }
}

void io_descriptor_copied(int original, int copy)
{
    if (copy < 0 || copy == original)
        return;
    io_descriptors_forget(copy, copy);
    const struct io_descriptor *known = io_descriptor_find(original);
    uint32_t file = known ? known->file : 0;
    if (!file || !io_is_own_process())
        return;
    int program_errno = errno;
    struct io_descriptor *entry = claim(copy);
    if (entry) {
        entry->checked_at = 0;
        fill(entry, file, known->identity);
    }
    errno = program_errno;
}

void io_descriptors_open(void)
{
    own_process = getpid();
    for (size_t index = 0; index < IO_DESCRIPTOR_CHUNKS; index++)
        if (io_descriptor_chunks[index])
            kernel_munmap(atomic_exchange(&io_descriptor_chunks[index], NULL), CHUNK_BYTES);
}
