/* Writes an archive through libotf2, with one location open at a time. */
#include "report/export/otf2/plugin.h"

#include "common/base/text.h"
#include "config.h"
#include "report/export/events/names.h"
#include "report/export/otf2/records.h"

#include <setjmp.h>
#include <stdlib.h>

/* The most that a location's number takes in a group, which must fit in one chunk. */
enum { BYTES_PER_MEMBER = 10 };

struct archive {
    struct event_writer base;
    struct exported_run *run;
    OTF2_Archive *files;
    struct definitions definitions;
    struct members members;
    struct record_writer records;
    struct location *location; /* that is open */
    OTF2_AttributeList *attributes;
};

struct failure {
    jmp_buf way_out;
    char *problem;
};

/* The library reports each failure here, and would otherwise print it. It is not to go on: after a
 * failed write, it frees a buffer twice. */
static OTF2_ErrorCode take_error(void *data, const char *file, uint64_t line, const char *function,
                                 OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    struct failure *failure = data;
    if (!failure || code <= OTF2_SUCCESS)
        return code;
    text_copy(failure->problem, OTF2_PROBLEM_BYTES, OTF2_Error_GetDescription(code));
    longjmp(failure->way_out, 1);
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)data, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

/* A writer gets one chunk, and so flushes when that is full. It would otherwise keep 128 MiB. */
static void *allocate_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                            uint64_t bytes)
{
    (void)data, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = malloc(bytes));
}

static void free_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool is_final)
{
    (void)data, (void)type, (void)location, (void)is_final;
    free(*chunk);
    *chunk = NULL;
}

static void close_location(struct archive *archive)
{
    if (!archive->location)
        return;
    OTF2_EvtWriter_GetNumberOfEvents(archive->records.writer, &archive->location->event_count);
    OTF2_Archive_CloseEvtWriter(archive->files, archive->records.writer);
    records_release(&archive->records);
    archive->location = NULL;
}

static bool open_location(struct archive *archive, struct location *location)
{
    close_location(archive);
    OTF2_EvtWriter *writer =
        location ? OTF2_Archive_GetEvtWriter(archive->files, location_number(location)) : NULL;
    if (!writer)
        return false;
    location->has_file = true;
    archive->location = location;
    archive->records = (struct record_writer){&archive->definitions, &archive->members, writer,
                                              archive->attributes, .rank = location->rank};
    records_open(&archive->records);
    return true;
}

static bool start_thread(struct event_writer *base, int64_t rank, int64_t thread)
{
    struct archive *archive = (struct archive *)base;
    return open_location(archive, members_location(&archive->members, rank, thread));
}

static bool write_event(struct event_writer *base, const struct exported_event *event)
{
    struct archive *archive = (struct archive *)base;
    records_write(&archive->records, event);
    return !archive->run->arena.out_of_memory;
}

static uint64_t definition_chunk_bytes(const struct exported_run *run)
{
    uint64_t locations = (uint64_t)run->analysis->job.row->ranks;
    for (size_t index = 0; index < run->trace->rank_count; index++)
        locations += run->trace->ranks[index].thread_count;
    return min_u64(OTF2_CHUNK_SIZE_MIN * (locations * BYTES_PER_MEMBER / OTF2_CHUNK_SIZE_MIN + 2),
                   OTF2_CHUNK_SIZE_MAX);
}

static void define_clock(const struct exported_run *run, OTF2_GlobalDefWriter *writer)
{
    int64_t start_ns = INT64_MAX, end_ns = run->origin_ns;
    for (size_t index = 0; index < run->trace->rank_count; index++) {
        struct span span = run->rank_spans[index];
        start_ns = earlier_ns(start_ns, span.from_ns);
        end_ns = later_ns(end_ns, span.to_ns);
    }
    start_ns = run_clamp_ns(run, earlier_ns(start_ns, end_ns));
    OTF2_GlobalDefWriter_WriteClockProperties(
        writer, 1000000000, (uint64_t)(start_ns - run->origin_ns),
        (uint64_t)(run_clamp_ns(run, end_ns) - start_ns), OTF2_UNDEFINED_TIMESTAMP);
}

/* Returns the writer of its definitions, or NULL when out of memory. */
static OTF2_GlobalDefWriter *open_archive(struct archive *archive, const char *folder)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {allocate_chunk, free_chunk};
    struct exported_run *run = archive->run;
    archive->attributes = OTF2_AttributeList_New();
    OTF2_Archive *files = archive->files =
        OTF2_Archive_Open(folder, OTF2_ARCHIVE_NAME, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          definition_chunk_bytes(run), OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!files || !archive->attributes)
        return NULL;
    OTF2_Archive_SetFlushCallbacks(files, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(files, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(files);
    OTF2_Archive_SetCreator(files, PACKAGE_STRING);
    if (run->analysis->job.command)
        OTF2_Archive_SetDescription(files, name_copy(&run->arena, run->analysis->job.command));
    OTF2_Archive_OpenEvtFiles(files);
    return OTF2_Archive_GetGlobalDefWriter(files);
}

/* Readers want both files of every location, however empty. */
static void finish(struct archive *archive)
{
    const struct catalogue *locations = &archive->members.locations;
    members_finish(&archive->members);
    for (size_t index = 0; index < locations->count; index++)
        if (!((struct location *)locations->items[index])->has_file)
            open_location(archive, locations->items[index]);
    close_location(archive);
    OTF2_Archive_CloseEvtFiles(archive->files);
    OTF2_Archive_OpenDefFiles(archive->files);
    for (size_t index = 0; index < locations->count; index++)
        OTF2_Archive_CloseDefWriter(
            archive->files,
            OTF2_Archive_GetDefWriter(archive->files, location_number(locations->items[index])));
    OTF2_Archive_CloseDefFiles(archive->files);
    members_define(&archive->members, &archive->definitions);
}

static bool fill_archive(struct archive *archive, OTF2_GlobalDefWriter *writer, walk_function *walk)
{
    struct exported_run *run = archive->run;
    define_clock(run, writer);
    definitions_open(&archive->definitions, run, writer);
    members_open(&archive->members, run);
    bool walked = !run->arena.out_of_memory && walk(run, &archive->base);
    close_location(archive);
    if (walked)
        finish(archive);
    members_release(&archive->members);
    definitions_release(&archive->definitions);
    return walked && !run->arena.out_of_memory;
}

static bool write_archive(struct exported_run *run, const char *folder, walk_function *walk,
                          char problem[OTF2_PROBLEM_BYTES])
{
    struct failure failure = {.problem = problem};
    if (setjmp(failure.way_out)) {
        OTF2_Error_RegisterCallback(take_error, NULL);
        return false;
    }
    OTF2_Error_RegisterCallback(take_error, &failure);
    struct archive archive = {{start_thread, write_event, .wants_teams = true}, .run = run};
    OTF2_GlobalDefWriter *writer = open_archive(&archive, folder);
    bool written = writer && fill_archive(&archive, writer, walk);
    if (archive.files)
        OTF2_Archive_Close(archive.files);
    OTF2_Error_RegisterCallback(take_error, NULL);
    OTF2_AttributeList_Delete(archive.attributes);
    if (!written && !run->trace->problem[0])
        text_copy(problem, OTF2_PROBLEM_BYTES, "there is not enough memory");
    return written;
}

static bool is_own(const char *anchor_path)
{
    OTF2_Error_RegisterCallback(take_error, NULL);
    OTF2_Reader *reader = OTF2_Reader_Open(anchor_path);
    char *creator = NULL;
    bool is_ours = reader && OTF2_Reader_GetCreator(reader, &creator) == OTF2_SUCCESS && creator &&
                   text_starts_with(creator, PACKAGE_NAME " ");
    free(creator);
    if (reader)
        OTF2_Reader_Close(reader);
    return is_ours;
}

EXPORTED const struct otf2_plugin mpiprof_otf2 = {write_archive, is_own};
