#include "report/trace/reader_files.h"

#include "common/base/text.h"
#include "common/profile/trace_names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_FORMAT "%.700s/%lld" TRACE_FILE_ENDING

bool trace_fail(struct trace *trace, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!trace->problem[0])
        vsnprintf(trace->problem, sizeof trace->problem, format, arguments);
    va_end(arguments);
    return false;
}

bool trace_fail_for_memory(struct trace *trace)
{
    return trace_fail(trace, "there is not enough memory to read the trace");
}

static bool fail_in_file(struct trace *trace, int64_t rank, const char *what)
{
    return trace_fail(trace, FILE_FORMAT " %s", trace->files->folder, (long long)rank, what);
}

bool trace_fail_for_damage(struct trace *trace, int64_t rank)
{
    return fail_in_file(trace, rank, "is damaged");
}

static bool fail_to_read(struct trace *trace, int64_t rank)
{
    if (errno == ENOENT)
        return fail_in_file(trace, rank,
                            "is missing. If the job's hosts do not share that folder, copy each "
                            "one's files into it");
    return trace_fail(trace, "cannot read " FILE_FORMAT " (%s)", trace->files->folder,
                      (long long)rank, strerror(errno));
}

static int descriptor_of(struct trace *trace, int64_t rank)
{
    __auto_type open_file = &trace->files->open[rank % OPEN_FILES];
    if (open_file->owner == rank + 1)
        return open_file->descriptor;
    if (open_file->owner)
        close(open_file->descriptor);
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/%lld" TRACE_FILE_ENDING, trace->files->folder,
                (long long)rank);
    open_file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    open_file->owner = open_file->descriptor < 0 ? 0 : rank + 1;
    return open_file->descriptor;
}

bool trace_lacks_file(struct trace *trace, int64_t rank)
{
    return descriptor_of(trace, rank) < 0 && errno == ENOENT;
}

bool trace_read_bytes(struct trace *trace, int64_t rank, uint64_t offset, void *bytes, size_t count)
{
    int file = descriptor_of(trace, rank);
    for (size_t done = 0; done < count;) {
        ssize_t more =
            file < 0 ? -1 : pread(file, (char *)bytes + done, count - done, (off_t)(offset + done));
        if (more < 0)
            return fail_to_read(trace, rank);
        if (more == 0)
            return fail_in_file(trace, rank, "is truncated");
        done += (size_t)more;
    }
    return true;
}

bool trace_read_header(struct trace *trace, int64_t rank, struct trace_header *header)
{
    struct stat status;
    int file = descriptor_of(trace, rank);
    if (file < 0 || fstat(file, &status) != 0)
        return fail_to_read(trace, rank);
    uint64_t size = (uint64_t)status.st_size;
    memset(header, 0, sizeof *header);
    if (!trace_read_bytes(trace, rank, 0, header, min_u64(size, sizeof *header)))
        return false;
    if (strncmp(header->magic, TRACE_MAGIC_STEM, min_u64(size, strlen(TRACE_MAGIC_STEM))) != 0)
        return fail_in_file(trace, rank, "is not a trace that mpiprof wrote");
    if (size < sizeof *header)
        return fail_in_file(trace, rank, "is truncated");
    if (memcmp(header->magic, TRACE_MAGIC, sizeof TRACE_MAGIC) != 0)
        return fail_in_file(trace, rank, "was written by another version of mpiprof");
    if (header->checksum != trace_header_checksum(header))
        return trace_fail_for_damage(trace, rank);
    if (size < header->file_bytes)
        return fail_in_file(trace, rank, "is truncated");
    if (header->slot_count > size / sizeof(struct trace_block) ||
        trace_slot_offset(header->slot_count) > header->file_bytes)
        return trace_fail_for_damage(trace, rank);
    return header->rank == rank || fail_in_file(trace, rank, "holds the events of another rank");
}

void trace_close_files(struct trace *trace)
{
    for (size_t index = 0; index < OPEN_FILES; index++) {
        if (trace->files->open[index].owner)
            close(trace->files->open[index].descriptor);
        trace->files->open[index].owner = 0;
    }
}
