#include "common/sources/trace/saving.h"

#include "common/base/descriptors.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "common/core/output/trace_folder.h"
#include "common/sources/trace/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct trace_record *trace_in(const struct state_image *image)
{
    FOR_EACH_RECORD (trace_record, trace, image, RECORD_TRACE)
        return trace;
    return NULL;
}

/* A damaged state may name any file. */
static bool has_work_file(const struct trace_record *trace)
{
    if (!memchr(trace->path, '\0', sizeof trace->path) || trace->path[0] != '/')
        return false;
    char name[32] = "";
    text_append(name, sizeof name, TRACE_WORK_FILE, (unsigned long long)trace->fingerprint);
    return strcmp(text_base_name(trace->path), name) == 0;
}

/* And the folder, if that leaves it empty. */
void trace_remove_completed(const char *work_path)
{
    char folder[sizeof((struct trace_record *)0)->path];
    size_t length = (size_t)(text_base_name(work_path) - work_path);
    unlink(work_path);
    if (length >= sizeof folder)
        return;
    memcpy(folder, work_path, length);
    folder[length] = '\0';
    rmdir(folder);
}

void trace_remove_work_file_of(const struct trace_record *trace)
{
    if (trace && has_work_file(trace))
        trace_remove_completed(trace->path);
}

void trace_remove_work_file(const struct state_image *image)
{
    trace_remove_work_file_of(trace_in(image));
}

static int open_high(const char *path, int flags)
{
    return descriptor_move_high(open(path, flags | O_CLOEXEC | O_NOFOLLOW, DEFFILEMODE));
}

static bool copy_start(const char *path, uint64_t left, int file)
{
    int source = open_high(path, O_RDONLY);
    if (source < 0)
        return false;
    errno = ENODATA;
    for (ssize_t done = 1; left && done > 0; left -= done > 0 ? (uint64_t)done : 0)
        done = sendfile(file, source, NULL, left);
    close(source);
    return left == 0;
}

/* Returns a descriptor of the file at `path`, or -1. Sets *lost if the slots could not be put
 * there. The work file stays, as a state may be recovered again. */
static int open_with_slots(const struct trace_record *trace, const char *path, bool may_link,
                           int *lost)
{
    bool has_slots = trace->slot_count && has_work_file(trace);
    *lost = trace->slot_count && !has_slots ? ENOENT : 0;
    if (has_slots && may_link && link(trace->path, path) == 0)
        return open_high(path, O_WRONLY);
    int file = open_high(path, O_WRONLY | O_CREAT | O_EXCL);
    if (file >= 0 && has_slots &&
        !copy_start(trace->path, trace->slot_count * TRACE_SLOT_BYTES, file))
        *lost = errno;
    return file;
}

struct writing {
    struct trace_tail tail;
    int file;
    uint64_t offset;
    int error_number;
};

static void write_bytes(struct writing *writing, const void *bytes, size_t count, uint64_t offset)
{
    errno = ENOSPC;
    if (pwrite(writing->file, bytes, count, (off_t)offset) != (ssize_t)count)
        writing->error_number = errno;
}

static void write_block(struct trace_tail *tail, struct trace_block *block)
{
    struct writing *writing = (struct writing *)tail;
    block->checksum = trace_block_checksum(block);
    if (!writing->error_number)
        write_bytes(writing, block, trace_block_bytes(block), writing->offset);
    if (!writing->error_number)
        writing->offset += trace_block_bytes(block);
}

/* What could be written of the tail is still of use. Returns an error's number, or 0. */
static int complete_file(const struct state_image *image, const struct trace_record *trace,
                         int file, uint64_t slot_count)
{
    const struct block *const *blocks = (const struct block *const *)image->blocks;
    struct writing writing = {{blocks, image->block_count, .take = write_block},
                              file,
                              .offset = trace_slot_offset(slot_count)};
    trace_tail_choose(&writing.tail, trace);
    struct trace_header header = {
        .magic = TRACE_MAGIC,
        .fingerprint = (uint32_t)trace->fingerprint,
        .rank = image->process->rank,
        .file_bytes = writing.offset,
        .slot_count = slot_count,
        .torn_slot = trace->torn_slot,
        .torn_count = trace->torn_count,
        .clock = trace_clock_of(blocks, image->block_count),
        .start_ticks = image->process->first_mark.ticks,
        .end_ticks = max_u64(state_image_seen_ticks(image), image->process->real_end_ticks),
    };
    header.checksum = trace_header_checksum(&header);
    write_bytes(&writing, &header, sizeof header, 0);
    if (ftruncate(file, (off_t)header.file_bytes) != 0)
        writing.error_number = errno;
    return close(file) != 0 ? errno : writing.error_number;
}

static void make_path(char path[PATH_MAX], const char *stem, int rank)
{
    text_append(path, PATH_MAX, "%s" TRACE_FOLDER_ENDING, stem);
    /* This host may not share the first rank's file system. */
    mkdir(path, ACCESSPERMS);
    text_append(path, PATH_MAX, "/%d" TRACE_FILE_ENDING, rank);
}

static void warn_of_writing(const char *path, int error_number, int rank)
{
    if (error_number)
        message_print("cannot write all of %.700s (%s), so the trace lacks events of rank %d. The "
                      "profile is whole.",
                      path, strerror(error_number), rank);
}

void trace_save(const struct state_image *image, const char *stem, bool may_change)
{
    const struct trace_record *trace = trace_in(image);
    if (!trace)
        return;
    char path[PATH_MAX] = "";
    int rank = (int)image->process->rank, lost = 0;
    make_path(path, stem, rank);
    int file = open_with_slots(trace, path, may_change, &lost);
    int error_number =
        file < 0 ? errno : complete_file(image, trace, file, lost ? 0 : trace->slot_count);
    if (lost)
        message_print("the trace of rank %d has only its last events, as the earlier ones cannot "
                      "be taken from %.700s (%s).",
                      rank, has_work_file(trace) ? trace->path : "their file", strerror(lost));
    warn_of_writing(path, error_number, rank);
}

void trace_complete_work_file(const struct state_image *image)
{
    const struct trace_record *trace = trace_in(image);
    if (!trace)
        return;
    int file = open_high(trace->path, O_WRONLY);
    warn_of_writing(trace->path,
                    file < 0 ? errno : complete_file(image, trace, file, trace->slot_count),
                    (int)image->process->rank);
}

static bool read_header(const char *path, struct trace_header *header)
{
    int file = open_high(path, O_RDONLY);
    if (file < 0)
        return false;
    errno = ENODATA;
    bool is_read = read(file, header, sizeof *header) == sizeof *header &&
                   header->checksum == trace_header_checksum(header);
    close(file);
    return is_read;
}

void trace_save_completed(const char *work_path, const char *stem)
{
    struct trace_header header;
    if (!read_header(work_path, &header)) {
        message_print("cannot read %.700s (%s), so the trace lacks a rank's file. If that is on "
                      "another host, copy it to %.700s" TRACE_FOLDER_ENDING
                      "/RANK" TRACE_FILE_ENDING ".",
                      work_path, strerror(errno), stem);
        return;
    }
    char path[PATH_MAX] = "";
    make_path(path, stem, (int)header.rank);
    if (link(work_path, path) == 0)
        return;
    int file = open_high(path, O_WRONLY | O_CREAT | O_EXCL);
    int error_number = file >= 0 && copy_start(work_path, header.file_bytes, file) ? 0 : errno;
    if (file >= 0 && close(file) != 0)
        error_number = errno;
    warn_of_writing(path, error_number, (int)header.rank);
}
