#include "common/sources/trace/slots.h"

#include "common/base/descriptor_turns.h"
#include "common/base/descriptors.h"
#include "common/base/kernel_memory.h"
#include "common/base/text.h"
#include "common/core/process/this_process.h"
#include "common/sources/trace/saving.h"
#include "common/sources/trace/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The tail gets a sixteenth of the share, or of a small one up to half. */
enum { TAIL_PART = 16, USUAL_TAIL_BLOCKS = 8, FIRST_NOTES = 1024, FOLDER_TRIES = 3 };

static struct slots {
    struct trace_record *record;
    int file;
    int ranks;
    uint64_t next;
    struct trace_losses *notes; /* by slot: what would be lost with it */
    uint64_t note_capacity;
} slots = {.file = -1};

static uint64_t share_blocks(void)
{
    return excess_u64(slots.record->share_bytes, trace_slot_offset(0)) / TRACE_SLOT_BYTES;
}

uint64_t trace_slots_tail_blocks(void)
{
    return max_u64(share_blocks() / TAIL_PART,
                   min_u64((share_blocks() + 1) / 2, USUAL_TAIL_BLOCKS));
}

static uint64_t most_slots(void)
{
    return share_blocks() - trace_slots_tail_blocks();
}

static void lose_slot(uint64_t slot)
{
    slots.record->slot_events -= slots.notes[slot].events;
    trace_losses_add(&slots.record->lost, slots.notes[slot]);
    slots.notes[slot] = (struct trace_losses){0};
}

static void lower_share(uint64_t bytes)
{
    struct trace_record *record = slots.record;
    record->share_bytes = min_u64(record->share_bytes, bytes);
    if (record->slot_count <= most_slots())
        return;
    while (record->slot_count > most_slots())
        lose_slot(--record->slot_count);
    slots.next = record->slot_count;
    (void)!truncate(record->path, (off_t)trace_slot_offset(record->slot_count));
}

void trace_slots_open(struct trace_record *record)
{
    slots = (struct slots){record, .file = -1, .ranks = 1};
    record->share_bytes = record->limit_bytes;
}

void trace_slots_share_limit(int ranks)
{
    slots.ranks = ranks > 1 ? ranks : 1;
    lower_share(slots.record->limit_bytes / (uint64_t)slots.ranks);
}

void trace_slots_reset(void)
{
    struct trace_record *record = slots.record;
    record->slot_count = record->slot_events = slots.next = 0;
    record->lost = (struct trace_losses){0};
}

void trace_slots_lose_all(int error_number)
{
    struct trace_record *record = slots.record;
    record->error_number = error_number;
    while (record->slot_count)
        lose_slot(--record->slot_count);
    (void)!truncate(record->path, 0);
}

/* The program may close any descriptor, and be given its number. Ours is known by its position,
 * which writes do not use. Unlike fstat(), asking for that never reaches a file server. */
static off_t own_position(void)
{
    return (off_t)(slots.record->fingerprint % (1 << 30) | 1 << 30);
}

static bool has_own_descriptor(void)
{
    return slots.file >= 0 && lseek(slots.file, 0, SEEK_CUR) == own_position();
}

int trace_slots_close(void)
{
    int error_number = has_own_descriptor() && syscall(SYS_close, slots.file) != 0 ? errno : 0;
    slots.file = -1;
    return error_number;
}

/* A sample may have interrupted the handler of a cancellation, which open() would wait for. */
static bool open_file(const char *path, int flags)
{
    DESCRIPTOR_TURN(wait);
    slots.file = descriptor_move_high((int)syscall(
        SYS_openat, AT_FDCWD, path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | flags, DEFFILEMODE));
    return slots.file >= 0 && lseek(slots.file, own_position(), SEEK_SET) >= 0;
}

/* In another user's folder, the file's name could come to lead anywhere. A file server may give
 * this user's files another owner than its own id. */
static bool has_owner(uid_t owner)
{
    struct stat status;
    return fstat(slots.file, &status) == 0 && status.st_uid == owner;
}

/* The last process to leave the folder removes it, perhaps just as this one has found it there. */
static bool create_beside(const char *prefix)
{
    struct trace_record *record = slots.record;
    char folder[sizeof record->path] = "", path[sizeof record->path] = "";
    text_append(folder, sizeof folder, "%.*s" TRACE_WORK_FOLDER,
                (int)(text_base_name(prefix) - prefix), prefix, (unsigned)geteuid());
    errno = ENAMETOOLONG;
    if (!text_append(path, sizeof path, "%s/" TRACE_WORK_FILE, folder,
                     (unsigned long long)record->fingerprint))
        return false;
    struct stat status;
    for (int try = 0; try < FOLDER_TRIES; try++) {
        if (mkdir(folder, S_IRWXU) != 0 && errno != EEXIST)
            return false;
        if (lstat(folder, &status) != 0)
            continue;
        if (!S_ISDIR(status.st_mode))
            return false;
        if (!open_file(path, O_CREAT | O_EXCL))
            continue;
        if (has_owner(status.st_uid)) {
            text_copy(record->path, sizeof record->path, path);
            return true;
        }
        trace_slots_close();
        unlink(path);
        errno = EACCES;
        return false;
    }
    return false;
}

/* The job's own files and its report need room too. */
static void leave_half_of_disk(void)
{
    struct statfs disk;
    if (fstatfs(slots.file, &disk) != 0 || !disk.f_blocks)
        return;
    uint64_t bytes = (uint64_t)disk.f_bavail * (uint64_t)disk.f_bsize / 2 / (uint64_t)slots.ranks;
    if (bytes < slots.record->share_bytes) {
        slots.record->error_number = ENOSPC;
        lower_share(max_u64(bytes, 2 * (uint64_t)TRACE_SLOT_BYTES));
    }
}

static bool create_file(void)
{
    for (int choice = 0; choice < PREFIX_CHOICES; choice++) {
        struct prefix prefix;
        destination_prefix(&this_process.destination, choice, &prefix);
        if (create_beside(prefix.path))
            return true;
    }
    return false;
}

static bool reach_file(void)
{
    if (has_own_descriptor())
        return true;
    if (slots.record->path[0])
        return open_file(slots.record->path, 0);
    if (!create_file())
        return false;
    leave_half_of_disk();
    return true;
}

void trace_slots_check_file(void)
{
    struct trace_record *record = slots.record;
    struct stat status;
    if (!record->path[0])
        return;
    if (lstat(record->path, &status) != 0) {
        trace_slots_lose_all(errno);
        trace_remove_work_file_of(record);
        record->path[0] = '\0';
    } else if ((uint64_t)status.st_size < record->slot_count * TRACE_SLOT_BYTES) {
        trace_slots_lose_all(ENODATA);
    }
}

bool trace_slots_make_file(void)
{
    return slots.record->path[0] || (create_file() && trace_slots_close() == 0);
}

static bool have_notes(uint64_t count)
{
    if (count <= slots.note_capacity)
        return true;
    size_t capacity = max_u64(FIRST_NOTES, 2 * count), size = sizeof *slots.notes;
    void *notes = slots.notes ? kernel_mremap(slots.notes, slots.note_capacity * size,
                                              capacity * size, MREMAP_MAYMOVE, NULL)
                              : memory_map(capacity * size);
    errno = ENOMEM;
    if (!notes || notes == MAP_FAILED)
        return false;
    slots.notes = notes;
    slots.note_capacity = capacity;
    return true;
}

static bool write_blocks(struct trace_block *const *blocks, size_t count, uint64_t slot)
{
    static struct trace_header blank;
    struct iovec parts[2 * TRACE_BATCH_BLOCKS], *end = parts;
    for (size_t index = 0; index < count; index++) {
        blocks[index]->checksum = trace_block_checksum(blocks[index]);
        *end++ = (struct iovec){&blank, sizeof blank};
        *end++ = (struct iovec){blocks[index], sizeof **blocks};
    }
    uint64_t offset = slot * TRACE_SLOT_BYTES;
    for (struct iovec *part = parts; part < end;) {
        long done = syscall(SYS_pwritev, slots.file, part, end - part, offset, 0);
        if (done <= 0 && (done == 0 || errno != EINTR))
            return false;
        for (size_t left = done > 0 ? (size_t)done : 0, step; left; left -= step) {
            step = min_u64(left, part->iov_len);
            *part = (struct iovec){(char *)part->iov_base + step, part->iov_len - step};
            offset += step;
            part += part->iov_len == 0;
        }
    }
    return true;
}

/* Returns how many of the first blocks went to the next slots, or 0 if the write failed. */
static size_t fill_slots(struct trace_block *const *blocks, size_t count)
{
    struct trace_record *record = slots.record;
    if (slots.next >= most_slots())
        slots.next = most_slots() / 2;
    uint64_t first = slots.next;
    count = min_u64(count, most_slots() - first);
    if (!have_notes(first + count))
        return 0;
    record->torn_slot = first;
    __atomic_store_n(&record->torn_count, count, __ATOMIC_RELEASE);
    for (uint64_t slot = first; slot < min_u64(first + count, record->slot_count); slot++)
        lose_slot(slot);
    if (!write_blocks(blocks, count, first))
        return 0;
    slots.next = first + count;
    record->slot_count = max_u64(record->slot_count, slots.next);
    __atomic_store_n(&record->torn_count, 0, __ATOMIC_RELEASE);
    for (size_t index = 0; index < count; index++) {
        slots.notes[first + index] = trace_losses_of(blocks[index]);
        record->slot_events += slots.notes[first + index].events;
        __atomic_store_n(&blocks[index]->word_count, 0, __ATOMIC_RELEASE);
    }
    return count;
}

/* Gives half of the file back, for the job's own use and for the report, and goes on in the rest.
 */
static void retreat(void)
{
    struct trace_record *record = slots.record;
    record->error_number = errno ? errno : EIO;
    uint64_t sound =
        record->torn_count ? min_u64(record->torn_slot, record->slot_count) : record->slot_count;
    lower_share(trace_slot_offset(max_u64(sound / 2, min_u64(sound, 1))));
    if (!most_slots())
        record->share_bytes =
            min_u64(record->limit_bytes / (uint64_t)slots.ranks, trace_slot_offset(2) - 1);
    (void)!truncate(record->path, (off_t)trace_slot_offset(record->slot_count));
    record->torn_count = 0;
}

void trace_slots_write(struct trace_block *const *blocks, size_t count)
{
    /* That may pass, as when the program has taken every descriptor. */
    bool has_file = !most_slots() || reach_file();
    if (!has_file)
        slots.record->error_number = errno;
    while (has_file && count && most_slots()) {
        size_t written = fill_slots(blocks, count);
        if (!written)
            retreat();
        blocks += written;
        count -= written;
    }
    for (; count; count--, blocks++) {
        trace_losses_add(&slots.record->lost, trace_losses_of(*blocks));
        (*blocks)->word_count = 0;
    }
}
