#include "common/sources/trace/events.h"

#include "common/base/hash.h"
#include "common/base/text.h"
#include "common/core/control/control.h"
#include "common/core/module.h"
#include "common/sources/trace/buffers.h"

uint64_t trace_poll_gap_ticks;

static uint64_t add_site(struct tracer *tracer, uint64_t key, struct trace_site_record site)
{
    const char *module = site.label.place.module ? module_path(site.label.place.module) : "";
    uint64_t hash = hash_add(hash_bytes(module, strlen(module)), site.label.place.offset);
    hash = hash_add(hash, hash_bytes(site.label.name, strlen(site.label.name)));
    site.number = hash_add(hash_add(hash, site.kind), site.region) >> NUMBER_SHIFT | 1;
    struct trace_site_record *record =
        thread_add_record(tracer->thread, RECORD_TRACE_SITE, key, sizeof *record);
    if (record)
        *record = site;
    return site.number << NUMBER_SHIFT;
}

uint64_t trace_site_of(struct tracer *tracer, enum trace_site_kind kind,
                       const struct site_label *label)
{
    const struct trace_site_record *site =
        table_find(&tracer->thread->records[RECORD_TRACE_SITE], (uintptr_t)label);
    return LIKELY(site) ? site->number << NUMBER_SHIFT
                        : add_site(tracer, (uintptr_t)label,
                                   (struct trace_site_record){*label, .kind = kind});
}

uint64_t trace_site_of_region(struct tracer *tracer, uint64_t region)
{
    uint64_t key = region | UINT64_C(1) << 63; /* which no address has */
    const struct trace_site_record *site =
        table_find(&tracer->thread->records[RECORD_TRACE_SITE], key);
    return LIKELY(site)
               ? site->number << NUMBER_SHIFT
               : add_site(tracer, key,
                          (struct trace_site_record){.kind = TRACED_REGION, .region = region});
}

static bool is_current(const struct trace_stream *stream)
{
    return stream->block && stream->block->epoch == trace_epoch();
}

/* A block begins with the events that are open, since the one before it may be dropped. */
static bool have_room(struct tracer *tracer, size_t words)
{
    struct trace_stream *stream = &tracer->events;
    if (is_current(stream) && stream->block->word_count + words <= TRACE_BLOCK_WORDS)
        return true;
    tracer->latest_enter = tracer->latest_polls = NULL;
    if (!trace_stream_advance(tracer, CONTENT_EVENTS))
        return false;
    struct trace_block *block = stream->block;
    block->depth = tracer->depth - tracer->unwritten;
    size_t count = min_u64(block->depth, TRACE_CONTEXT_FRAMES);
    for (size_t index = 0; index < count; index++) {
        block->words[2 * index] = tracer->frames[index].words[0] - TYPE_ENTER + TYPE_CONTEXT;
        block->words[2 * index + 1] = tracer->frames[index].words[1];
    }
    trace_commit(block, 2 * count);
    return true;
}

/* Writes the outermost event that is not yet written, as beginning no earlier than `first`. */
static bool write_frame(struct tracer *tracer, uint64_t first, bool may_count)
{
    uint32_t index = tracer->depth - tracer->unwritten;
    struct trace_frame deep = {NULL, {first, 0}};
    struct trace_frame *frame = index < TRACE_KEPT_FRAMES ? &tracer->frames[index] : &deep;
    if (!have_room(tracer, 2))
        return false;
    frame->words[0] = max_u64(frame->words[0], first);
    if (!may_count || !(frame->words[1] & SITE_COUNTS_RESUMED))
        frame->words[1] &= ~(uint64_t)SITE_COUNTS;
    trace_write_enter(tracer, frame->words[0], frame->words[1]);
    tracer->unwritten--;
    return true;
}

/* Takes in any stop, start or reset. False if nothing may be written any more. */
static bool catch_up(struct tracer *tracer)
{
    uint32_t generation = trace_generation;
    if (tracer->events.generation == generation)
        return true;
    if (!trace_is_open(tracer))
        return false;
    if (!is_current(&tracer->events))
        tracer->unwritten = tracer->depth;
    if (profiling_is_stopped)
        return true;
    while (tracer->unwritten)
        if (!write_frame(tracer, trace_resumed_ticks() << TYPE_BITS | TYPE_ENTER, true))
            return false;
    if (!have_room(tracer, 1))
        return false;
    tracer->events.generation = generation;
    return true;
}

uint64_t *trace_make_room(struct tracer *tracer, size_t words)
{
    bool has_room = catch_up(tracer) && !tracer->unwritten && have_room(tracer, words);
    return has_room ? trace_block_end(tracer->events.block) : NULL;
}

void trace_enter_slowly(struct tracer *tracer, struct trace_frame frame)
{
    bool is_written = !profiling_is_stopped && trace_make_room(tracer, TRACE_ENTER_ROOM);
    if (is_written)
        trace_write_enter(tracer, frame.words[0], frame.words[1]);
    else
        tracer->events.generation = 0;
    if (tracer->depth < TRACE_KEPT_FRAMES)
        tracer->frames[tracer->depth] = frame;
    tracer->depth++;
    tracer->unwritten += !is_written;
}

static void pop(struct tracer *tracer, uint64_t ticks)
{
    if (tracer->unwritten) {
        tracer->unwritten--;
    } else if (trace_make_room(tracer, 2)) {
        *trace_block_end(tracer->events.block) = trace_timed_word(TYPE_LEAVE, ticks);
        trace_commit(tracer->events.block, 1);
    }
    tracer->depth--;
    tracer->unwritten = (uint32_t)min_u64(tracer->unwritten, tracer->depth);
}

void trace_leave_slowly(struct tracer *tracer, const void *key, uint64_t ticks)
{
    catch_up(tracer);
    if (tracer->depth > TRACE_KEPT_FRAMES) {
        pop(tracer, ticks);
        return;
    }
    uint32_t depth = tracer->depth, inner = depth, first_unwritten = depth - tracer->unwritten;
    while (inner && tracer->frames[inner - 1].key != key)
        inner--;
    if (!inner)
        return;
    while (tracer->depth >= inner)
        pop(tracer, ticks);
    /* Regions and locks need not nest, but events must. */
    for (; inner < depth; inner++) {
        struct trace_frame frame = tracer->frames[inner];
        frame.words[0] = trace_timed_word(TYPE_ENTER, ticks);
        if (inner < first_unwritten)
            frame.words[1] &= ~(uint64_t)SITE_COUNTS;
        trace_enter_slowly(tracer, frame);
    }
}

void trace_retract(struct tracer *tracer, const void *key, uint64_t ticks)
{
    trace_set_busy(tracer, true);
    struct trace_block *block = tracer->events.block;
    if (tracer->unwritten || !tracer->latest_enter ||
        tracer->latest_enter + 2 != trace_block_end(block)) {
        trace_leave(tracer, key, ticks);
        return;
    }
    trace_commit(block, -(size_t)2);
    block->events -= (tracer->latest_enter[1] & SITE_COUNTS) != 0;
    tracer->latest_enter = NULL;
    tracer->depth--;
    trace_set_busy(tracer, false);
}

void trace_sample(struct tracer *tracer, uint64_t stack, uint64_t time_ns)
{
    struct trace_stream *stream = &tracer->samples;
    uint64_t first = trace_timed_word(TYPE_SAMPLE, clock_ticks());
    if (!trace_is_open(tracer) ||
        ((!is_current(stream) || stream->block->word_count + 3 > TRACE_BLOCK_WORDS) &&
         !trace_stream_advance(tracer, CONTENT_SAMPLES)))
        return;
    uint64_t *words = trace_block_end(stream->block);
    words[0] = first;
    words[1] = stack;
    words[2] = time_ns;
    stream->block->events++;
    trace_commit(stream->block, 3);
}
