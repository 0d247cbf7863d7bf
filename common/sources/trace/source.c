/* The hooks of the trace. */
#include "common/sources/trace/source.h"

#include "common/base/hash.h"
#include "common/base/launcher.h"
#include "common/base/message.h"
#include "common/base/settings.h"
#include "common/core/process/this_process.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/sources/trace/buffers.h"
#include "common/sources/trace/events.h"
#include "common/sources/trace/saving.h"
#include "common/sources/trace/slots.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Any more than this between two polls may be the program's work. */
enum { POLL_GAP_NS = 2000 };

/* NULL if the process is not traced. */
static struct trace_record *record;
static bool is_set_aside;

static void attach_thread(void)
{
    struct thread *thread = this_thread;
    if (!record || !thread || tracer_of(thread))
        return;
    struct tracer *tracer = memory_own_lines(sizeof *tracer);
    if (!tracer) {
        source_note_lack_of_memory();
        return;
    }
    tracer->thread = thread;
    tracer->fingerprint = record->fingerprint;
    SOURCE_DATA(thread, trace) = tracer;
}

/* The thread that takes over its records begins outside any event. */
static void exit_thread(struct thread *thread)
{
    struct tracer *tracer = tracer_of(thread);
    while (tracer && tracer->depth)
        trace_leave(tracer, tracer->frames[min_u64(tracer->depth, TRACE_KEPT_FRAMES) - 1].key,
                    clock_ticks());
}

static void open_trace(void)
{
    record = setting_is(SETTING_TRACE, "on") ? state_file_add_single(RECORD_TRACE, sizeof *record)
                                             : NULL;
    if (!record)
        return;
    const char *host = this_process.destination.host;
    record->fingerprint = hash_add(hash_add(hash_bytes(host, strlen(host)), (uint64_t)getpid()),
                                   clock_read_ns(CLOCK_REALTIME));
    record->limit_bytes = setting_bytes(SETTING_TRACE_LIMIT);
    trace_poll_gap_ticks = clock_ns_to_ticks(POLL_GAP_NS);
    trace_buffers_open(record);
    int rank, ranks;
    if (launcher_started_this_process() && launcher_rank(&rank, &ranks))
        trace_buffers_share_limit(ranks);
    attach_thread();
}

static void begin_run(void)
{
    if (!record)
        return;
    trace_buffers_share_limit((int)this_process.record->ranks);
    trace_poll_gap_ticks = clock_ns_to_ticks(POLL_GAP_NS);
}

static void stop(void)
{
    trace_generation++;
}

static void start(void)
{
    trace_buffers_note_start();
    trace_generation++;
}

static void reset(void)
{
    if (record)
        trace_buffers_reset();
    trace_generation++;
}

static void close_trace(void)
{
    if (!record)
        return;
    trace_buffers_close();
    int error_number = trace_slots_close();
    /* Which of the slots reached the disk cannot be told. */
    if (error_number)
        trace_slots_lose_all(error_number);
}

static void finish(struct profile *profile)
{
    (void)profile;
    close_trace();
    if (record)
        trace_slots_check_file();
}

/* A failure gets a message. */
static bool copy_state(struct state_image *image)
{
    size_t size;
    void *bytes = state_file_copy(&size);
    bool is_copied = bytes && !state_image_open(image, bytes, size,
                                                max_u64(size, this_process.record->file_bytes));
    free(bytes);
    if (!is_copied)
        message_print(
            "the trace of rank %d is not saved, for lack of memory. The profile is whole.",
            (int)this_process.record->rank);
    return is_copied;
}

static void save(const char *stem)
{
    struct state_image image;
    if (!record || !copy_state(&image))
        return;
    trace_save(&image, stem, true);
    state_image_release(&image);
}

const char *trace_set_aside(void)
{
    struct state_image image;
    if (!record)
        return "";
    if (!trace_slots_make_file()) {
        message_print("cannot write in the output, working or temporary folder (%s), so the trace "
                      "lacks the events of rank %d. The profile is whole.",
                      strerror(errno), (int)this_process.record->rank);
        return "";
    }
    if (!copy_state(&image))
        return "";
    trace_complete_work_file(&image);
    state_image_release(&image);
    is_set_aside = true;
    return record->path;
}

static void remove_file(void)
{
    if (!is_set_aside)
        trace_remove_work_file_of(record);
}

static void discard(void)
{
    close_trace();
    remove_file();
}

static void detach_child(void)
{
    if (record)
        trace_buffers_detach_child();
    record = NULL;
}

const struct source trace_source = {
    .open = open_trace,
    .begin_run = begin_run,
    .finish = finish,
    .save_beside = save,
    .discard = discard,
    .skip_exit = remove_file,
    .stop = stop,
    .start = start,
    .reset = reset,
    .thread_attach = attach_thread,
    .thread_exit = exit_thread,
    .fork_child = detach_child,
};
