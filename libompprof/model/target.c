#include "libompprof/model/target.h"

#include "common/base/hash.h"
#include "common/base/text.h"
#include "common/core/control/control.h"

static const char *const names[TARGET_KIND_END] = {
    [TARGET_REGION] = "target",       [TARGET_ENTER_DATA] = "enter_data",
    [TARGET_EXIT_DATA] = "exit_data", [TARGET_UPDATE] = "update",
    [TARGET_COPY] = "copy",           [TARGET_ALLOC] = "alloc",
    [TARGET_FREE] = "free",           [TARGET_MEMSET] = "memset",
};

static uint64_t key_of(enum target_kind kind, const void *address, uint64_t named_region)
{
    return hash_add(hash_add(0, site_key(kind, address)), named_region) | 1;
}

struct target_record *target_at(struct recorder *self, enum target_kind kind, const void *address)
{
    struct thread *thread = self->thread;
    uint64_t named_region = thread->named_region, key = key_of(kind, address, named_region);
    struct target_record *record = site_find(thread, RECORD_TARGET, key);
    if (!record && thread->records[RECORD_TARGET].count >= MOST_SITES) {
        address = NULL;
        key = key_of(kind, address, named_region);
        record = site_find(thread, RECORD_TARGET, key);
        if (!record)
            sites_note_too_many();
    }
    if (record)
        return record;
    record = thread_add_record(thread, RECORD_TARGET, key, sizeof *record);
    if (!record)
        return &self->target_overflow;
    record->label.place = place_of_call(address);
    record->named_region = named_region;
    record->in_background = self->is_helper;
    text_copy(record->label.name, sizeof record->label.name, names[kind]);
    return record;
}

static void finish_target(struct recorder *self, const struct frame *frame, struct span span)
{
    target_add_open_time(frame->target.record, frame->start.ticks + span.ticks);
    frame->target.record->is_open = false;
    recorder_set_muting(self, frame->target.outer_muting);
}

void target_begin(struct recorder *self, enum target_kind kind, struct target_record *record,
                  uint64_t now_ticks)
{
    struct frame *frame = frame_push(self, FRAME_TARGET, finish_target, &self->overflow,
                                     self->is_helper ? THREAD_IDLE : THREAD_OFFLOAD, now_ticks);
    frame->target = (struct target_visit){record, self->muting, kind >= TARGET_COPY, 0, 0};
    traced_enter(self, frame->record, &record->label, true);
    record->counts.count += !profiling_is_stopped;
    record->since_ticks = frame->start.ticks;
    record->is_open = true;
    recorder_set_muting(self, MUTED_FOR_DEVICE);
}

void target_end(struct recorder *self, uint64_t now_ticks)
{
    if (target_is_open(self))
        frame_pop(self, now_ticks);
}

enum target_kind target_kind_of(enum target_operation operation)
{
    switch (operation) {
    case OPERATION_KERNEL:
        return TARGET_NONE;
    case OPERATION_ALLOC:
        return TARGET_ALLOC;
    case OPERATION_FREE:
        return TARGET_FREE;
    case OPERATION_MEMSET:
        return TARGET_MEMSET;
    default:
        return TARGET_COPY;
    }
}

static bool is_copy(enum target_operation operation)
{
    return target_kind_of(operation) == TARGET_COPY;
}

static void count_operation(struct target_counts *counts, enum target_operation operation,
                            uint64_t bytes)
{
    if (profiling_is_stopped)
        return;
    counts->kernels += operation == OPERATION_KERNEL;
    counts->copies += is_copy(operation);
    counts->allocations += operation == OPERATION_ALLOC;
    if (is_copy(operation) && operation != OPERATION_COPY_FROM_DEVICE)
        counts->bytes_to_device += bytes;
    if (is_copy(operation) && operation != OPERATION_COPY_TO_DEVICE)
        counts->bytes_from_device += bytes;
    if (operation == OPERATION_ALLOC)
        counts->bytes_allocated += bytes;
}

void target_begin_operation(struct recorder *self, enum target_operation operation, uint64_t bytes,
                            uint64_t now_ticks)
{
    struct target_visit *visit = &self->top->target;
    count_operation(&visit->record->counts, operation, bytes);
    if (visit->open_operations++ == 0)
        visit->operation_since_ticks = now_ticks;
}

void target_end_operation(struct recorder *self, enum target_operation operation,
                          uint64_t now_ticks)
{
    struct target_visit *visit = &self->top->target;
    if (visit->open_operations == 0 || --visit->open_operations > 0)
        return;
    /* A reset moves the frame's start. */
    uint64_t ticks =
        excess_u64(now_ticks, max_u64(visit->operation_since_ticks, self->top->start.ticks));
    if (operation == OPERATION_KERNEL)
        visit->record->counts.kernel_ticks += ticks;
    else if (is_copy(operation))
        visit->record->counts.copy_ticks += ticks;
    if (visit->ends_with_operation)
        frame_pop(self, now_ticks);
}

void target_note_operation(struct recorder *self, enum target_operation operation, uint64_t bytes,
                           uint64_t now_ticks)
{
    struct target_visit *visit = &self->top->target;
    count_operation(&visit->record->counts, operation, bytes);
    visit->record->untimed |= operation == OPERATION_KERNEL ? UNTIMED_KERNELS
                              : is_copy(operation)          ? UNTIMED_COPIES
                                                            : 0;
    if (visit->ends_with_operation && visit->open_operations == 0) {
        visit->record->untimed |= UNTIMED_WHOLE;
        frame_pop(self, now_ticks);
    }
}

static void restart_records(struct recorder *other, bool keeps_counts, uint64_t now_ticks)
{
    const struct table *records = &other->thread->records[RECORD_TARGET];
    for (size_t index = 0; index <= records->mask; index++) {
        struct target_record *record = records->entries[index].value;
        if (!record)
            continue;
        target_add_open_time(record, now_ticks);
        if (!keeps_counts)
            record->counts = (struct target_counts){0};
        record->counts.before_init_ticks = record->counts.time_ticks;
        record->counts.wait_ticks = 0;
    }
}

void targets_begin_run(struct recorder *other, uint64_t now_ticks)
{
    restart_records(other, true, now_ticks);
}

void targets_reset(struct recorder *other, uint64_t now_ticks)
{
    restart_records(other, false, now_ticks);
}
