/* Any bytes as a rank's file of events: they give events that nest and are in order, or a refusal.
 * An input of odd length first gets its checksums put right, so as to get past them. */
#include "common/profile/registry.h"
#include "report/saved/saved.h"
#include "report/trace/reader.h"
#include "tests/fuzz/fuzzer.h"

#include <stdlib.h>
#include <string.h>

/* A traced job of one rank has left these, and its file is the seed. */
#define PROFILE "profile.json"
#define EVENTS "profile.trace/0.events"

/* Blocks lie at fixed places, so bytes seldom move. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    enum { WINDOW_BYTES = 8 };
    if (size < sizeof(struct trace_header) || seed % 20 == 0)
        return LLVMFuzzerMutate(data, size, most);
    size_t span = seed % 4 ? size : min_u64(size, trace_slot_offset(0) + TRACE_BLOCK_HEAD_BYTES);
    LLVMFuzzerMutate(data + (size_t)rand_r(&seed) % (span / WINDOW_BYTES) * WINDOW_BYTES,
                     WINDOW_BYTES, WINDOW_BYTES);
    return min_u64(size | 1, most);
}

static void mend_checksums(char *bytes, size_t size)
{
    struct trace_header *header = (void *)bytes;
    header->checksum = trace_header_checksum(header);
    for (uint64_t offset = sizeof *header, slot = 0; offset + TRACE_BLOCK_HEAD_BYTES <= size;) {
        struct trace_block *block = (void *)(bytes + offset);
        if (trace_block_bytes(block) > min_u64(size - offset, sizeof *block))
            return;
        block->checksum = trace_block_checksum(block);
        offset += slot++ < header->slot_count ? TRACE_SLOT_BYTES : trace_block_bytes(block);
    }
}

static void write_events(const uint8_t *data, size_t size)
{
    char *bytes = calloc(1, size + sizeof(struct trace_block));
    FILE *file = fopen(EVENTS, "w");
    assert(bytes && file);
    memcpy(bytes, data, size);
    if (size % 2 && size >= sizeof(struct trace_header))
        mend_checksums(bytes, size);
    fwrite(bytes, 1, size, file);
    fclose(file);
    free(bytes);
}

static void check_thread(struct trace *trace, int64_t thread)
{
    struct trace_cursor *cursor = trace_cursor_open(trace, 0, thread);
    int64_t now_ns = trace->ranks->start_ns, depth = 0;
    for (struct trace_event event; trace_cursor_next(cursor, &event); now_ns = event.time_ns) {
        assert(event.time_ns >= now_ns && event.time_ns <= trace->ranks->end_ns);
        assert(thread == TRACE_ALL_THREADS || event.thread == thread);
        bool has_site = event.kind != TRACE_SAMPLE && event.kind != TRACE_GAP;
        assert(!has_site || (event.site->name && (depth || event.kind == TRACE_ENTER)));
        depth += (event.kind == TRACE_ENTER) - (event.kind == TRACE_LEAVE);
    }
    assert(depth == 0 && !trace->problem[0]);
    trace_cursor_close(cursor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct profile profile;
    if (!profile.schemas) {
        char problem[SAVED_PROBLEM_BYTES];
        FILE *stream = fopen(PROFILE, "r");
        profile_init(&profile);
        if (!stream || !saved_read(stream, &profile, problem))
            abort();
        fclose(stream);
    }
    write_events(data, size);
    struct trace trace;
    if (trace_open(&trace, &profile, PROFILE)) {
        check_thread(&trace, TRACE_ALL_THREADS);
        for (size_t index = 0; index < trace.ranks->thread_count; index++)
            check_thread(&trace, trace.ranks->threads[index]);
    } else {
        assert(trace.problem[0]);
    }
    trace_close(&trace);
    return 0;
}
