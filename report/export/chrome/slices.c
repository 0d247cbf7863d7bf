/* A trace's events as slices. One is written when it ends, with all that its call did. */
#include "common/base/text.h"
#include "report/export/chrome/parts.h"
#include "report/export/events/names.h"
#include "report/export/events/walk.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* How long after its real start an arrow may leave, if next_edge_ns() has moved its slice. */
enum { MOST_ARROW_DELAY_NS = 8 };

/* The names of a sampled line. */
struct sampled_code {
    const char *function, *where;
};

struct slice_writer {
    struct event_writer base;
    struct chrome_stream *stream;
    struct table sampled;         /* by the address of the line */
    struct exported_event *stack; /* each open slice's ENTER, and then its operations */
    size_t count, capacity;
    int64_t edge_ns; /* the thread's latest start or end of a slice */
};

static const char *const operation_keys[TRACE_SAMPLE] = {
    [TRACE_SEND] = "send",
    [TRACE_POST_RECEIVE] = "post",
    [TRACE_COLLECTIVE] = "collective",
    [TRACE_TRANSFER] = "transfer",
    [TRACE_PROBE] = "probe",
    [TRACE_RECEIVE] = "receive",
    [TRACE_COMPLETE] = "completed",
    [TRACE_CANCELLED] = "cancelled",
    [TRACE_FREED] = "freed",
    [TRACE_SENDING] = "sending",
    [TRACE_RECEIVING] = "receiving",
};

static bool only_ends_request(enum trace_event_kind kind)
{
    return kind == TRACE_COMPLETE || kind == TRACE_CANCELLED || kind == TRACE_FREED;
}

static void write_envelope(struct chrome_stream *stream, const struct trace_event *event)
{
    bool sends = event->kind == TRACE_SEND || event->kind == TRACE_SENDING;
    if (event->peer >= 0)
        chrome_number(stream, sends ? "to" : "from", (uint64_t)event->peer);
    else if (event->peer == TRACE_ANY_PEER)
        chrome_text(stream, "from", "any");
    if (event->tag >= 0)
        chrome_number(stream, "tag", (uint64_t)event->tag);
    else
        chrome_text(stream, "tag", "any");
    if (event->kind == TRACE_SEND || event->kind == TRACE_RECEIVE || event->kind == TRACE_PROBE)
        chrome_number(stream, "bytes", sends ? event->bytes_sent : event->bytes_received);
}

/* `number` counts the call's operations of that kind, from 1. */
static void write_operation(struct chrome_stream *stream, const struct exported_event *operation,
                            size_t number)
{
    const struct trace_event *event = &operation->event;
    char key[48] = "";
    if (number > 1)
        text_append(key, sizeof key, "%s_%zu", operation_keys[event->kind], number);
    chrome_begin_object(stream, number > 1 ? key : operation_keys[event->kind]);
    if (event->kind == TRACE_COLLECTIVE) {
        if (event->peer >= 0)
            chrome_number(stream, "root", (uint64_t)event->peer);
        chrome_number(stream, "bytes_sent", event->bytes_sent);
        chrome_number(stream, "bytes_received", event->bytes_received);
    } else if (event->kind == TRACE_TRANSFER) {
        chrome_text(stream, "file", event->path);
        chrome_number(stream, "bytes_written", event->bytes_sent);
        chrome_number(stream, "bytes_read", event->bytes_received);
    } else {
        write_envelope(stream, event);
    }
    if (operation->communicator)
        chrome_text(stream, "communicator",
                    stream->run->communicator_names[operation->communicator->index]);
    chrome_end(stream, 1);
}

static void write_operations(struct chrome_stream *stream, const struct exported_event *first,
                             const struct exported_event *end)
{
    size_t counts[COUNT_OF(operation_keys)] = {0};
    for (const struct exported_event *operation = first; operation < end; operation++) {
        size_t number = ++counts[operation->event.kind];
        if (!only_ends_request(operation->event.kind))
            write_operation(stream, operation, number);
    }
    for (int kind = TRACE_COMPLETE; only_ends_request(kind); kind++)
        if (counts[kind])
            chrome_number(stream, operation_keys[kind], counts[kind]);
}

/* Viewers add a slice's times as floating-point numbers, and then drop or misplace one that seems
 * to overlap another. So no two edges on a thread share a nanosecond. */
static int64_t next_edge_ns(struct slice_writer *writer, int64_t time_ns)
{
    return writer->edge_ns = later_ns(time_ns, writer->edge_ns + 1);
}

/* An arrow's end belongs to the slice around it. */
static void write_arrow_end(struct chrome_stream *stream, const struct exported_event *end,
                            struct span slice)
{
    bool sends = end->event.kind == TRACE_SEND;
    int64_t leaves_ns = earlier_ns(slice.from_ns, end->sent_ns + MOST_ARROW_DELAY_NS);
    chrome_begin(stream, sends ? 's' : 'f', "mpi", "message", sends ? leaves_ns : slice.to_ns - 1);
    chrome_number(stream, "id", end->message);
    chrome_text(stream, "bp", sends ? NULL : "e");
    chrome_end(stream, 1);
}

/* A viewer draws a slice that never ended like any other. */
static void mark_not_ended(struct chrome_stream *stream, const char *name, struct span slice)
{
    chrome_begin(stream, 'i', "mpiprof", name_format(&stream->run->arena, "[%s not ended]", name),
                 slice.to_ns - 1);
    chrome_text(stream, "s", "t");
    chrome_end(stream, 1);
}

static void write_slice(struct slice_writer *writer, const struct exported_event *leave)
{
    struct chrome_stream *stream = writer->stream;
    const struct exported_event *end = writer->stack + writer->count, *enter = end - 1;
    int64_t end_ns = leave->event.time_ns;
    for (; enter->event.kind != TRACE_ENTER; enter--)
        if (enter->message && enter->event.kind == TRACE_RECEIVE)
            end_ns = later_ns(end_ns, enter->sent_ns + MOST_ARROW_DELAY_NS + 1);
    writer->count = (size_t)(enter - writer->stack);

    const struct trace_event *event = &enter->event;
    const struct exported_site *site = &stream->run->sites[event->site->index];
    const char *name = event->state == THREAD_OPENMP_WAIT ? site->wait_name : site->name;
    struct span slice = {event->time_ns, next_edge_ns(writer, end_ns)};
    chrome_begin(stream, 'X', trace_kind_names[event->site->kind], name, slice.from_ns);
    chrome_duration(stream, slice.to_ns - slice.from_ns);
    chrome_begin_object(stream, "args");
    chrome_text(stream, "where", site->where);
    chrome_text(stream, "function", site->function);
    if (event->calls != 1)
        chrome_number(stream, "calls", event->calls);
    chrome_text(stream, "found", event->found_nothing ? "nothing" : NULL);
    chrome_text(stream, "start", cut_text(enter->cut));
    chrome_text(stream, "end", cut_text(leave->cut));
    write_operations(stream, enter + 1, end);
    chrome_end(stream, 2);

    for (const struct exported_event *operation = enter + 1; operation < end; operation++)
        if (operation->message)
            write_arrow_end(stream, operation, slice);
    if (leave->cut == CUT_BY_TRACE_END)
        mark_not_ended(stream, name, slice);
}

static void write_gap(struct slice_writer *writer, const struct trace_event *gap)
{
    struct chrome_stream *stream = writer->stream;
    int64_t start_ns = next_edge_ns(writer, gap->time_ns);
    chrome_begin(stream, 'X', "mpiprof", DROPPED_EVENTS_NAME, start_ns);
    chrome_duration(stream, next_edge_ns(writer, gap->end_ns) - start_ns);
    chrome_begin_object(stream, "args");
    chrome_number(stream, "events", gap->calls);
    chrome_end(stream, 2);
}

static void write_sample(struct slice_writer *writer, const struct trace_event *sample)
{
    struct exported_run *run = writer->stream->run;
    const struct call_path *path = code_listed_path(&run->analysis->samples.code, sample->stack);
    const struct code_line *line = path ? code_own_line(path) : NULL;
    struct table_entry *entry = line ? table_claim(&writer->sampled, (uintptr_t)line) : NULL;
    struct sampled_code *code = entry ? entry->value : NULL;
    if (entry && !code && (code = entry->value = arena_array(&run->arena, 1, sizeof *code))) {
        const char *function = line->function->name;
        code->function =
            name_copy(&run->arena, function ? function : phrase_code(line->function).text);
        if (line->file)
            code->where =
                name_format(&run->arena, "%s:%" PRId64, text_base_name(line->file), line->number);
    }
    chrome_begin(writer->stream, 'i', "sample", code ? code->function : "[unknown code]",
                 sample->time_ns);
    chrome_text(writer->stream, "s", "t");
    chrome_begin_object(writer->stream, "args");
    chrome_text(writer->stream, "where", code ? code->where : NULL);
    chrome_end(writer->stream, 2);
}

static bool hold(struct slice_writer *writer, const struct exported_event *event)
{
    if (writer->count == writer->capacity) {
        size_t capacity = 2 * writer->count + 16;
        void *stack = reallocarray(writer->stack, capacity, sizeof *writer->stack);
        if (!stack)
            return false;
        writer->stack = stack;
        writer->capacity = capacity;
    }
    struct exported_event *held = &writer->stack[writer->count++];
    *held = *event;
    if (event->event.kind == TRACE_ENTER)
        held->event.time_ns = next_edge_ns(writer, event->event.time_ns);
    return true;
}

static bool write_event(struct event_writer *base, const struct exported_event *exported)
{
    struct slice_writer *writer = (struct slice_writer *)base;
    switch (exported->event.kind) {
    case TRACE_LEAVE:
        write_slice(writer, exported);
        break;
    case TRACE_GAP:
        write_gap(writer, &exported->event);
        break;
    case TRACE_SAMPLE:
        write_sample(writer, &exported->event);
        break;
    default:
        return hold(writer, exported);
    }
    return !ferror_unlocked(writer->stream->file);
}

static bool start_thread(struct event_writer *base, int64_t rank, int64_t thread)
{
    struct slice_writer *writer = (struct slice_writer *)base;
    struct chrome_stream *stream = writer->stream;
    writer->edge_ns = INT64_MIN;
    stream->process = rank;
    stream->thread = thread;
    chrome_describe(stream, "thread_name", "name",
                    name_thread(&stream->run->arena, stream->run->analysis->profile, rank, thread));
    chrome_sort(stream, "thread_sort_index", thread);
    return true;
}

bool chrome_write_slices(struct chrome_stream *stream)
{
    struct slice_writer writer = {{start_thread, .write = write_event}, .stream = stream};
    table_init(&writer.sampled);
    bool written = events_walk(stream->run, &writer.base);
    int cause = errno;
    table_release(&writer.sampled);
    free(writer.stack);
    errno = cause;
    return written;
}
