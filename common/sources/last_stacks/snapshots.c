#include "common/sources/last_stacks/snapshots.h"

#include "common/core/state_file.h"
#include "common/sources/openmp/source.h"

static void set_held(struct snapshot *snapshot, uint64_t ticks)
{
    __atomic_store_n(&snapshot->held_ticks, ticks, __ATOMIC_RELEASE);
}

static bool came_out_of_mpi(const struct call_stack *stack)
{
    for (size_t index = 0; index < stack->inner && stack->inner < stack->outer; index++)
        if (stack->frames[index].code && stack->frames[index].code->owner == OWNER_MPI_WRAPPERS)
            return true;
    return false;
}

static void copy_frames(struct snapshot *snapshot, const struct call_stack *stack)
{
    size_t index = stack->inner, count = 0;
    for (; index < stack->outer && count < SNAPSHOT_FRAMES; index++) {
        const struct walk_frame *frame = &stack->frames[index];
        if (!frame->code)
            snapshot->frames[count++] = (struct place){0};
        else if (frame->code->owner <= OWNER_SYSTEM)
            snapshot->frames[count++] =
                (struct place){frame->address - frame->code->bias, frame->code->module};
    }
    snapshot->frame_count = (uint16_t)count;
    snapshot->is_complete = stack->is_complete && index == stack->outer;
}

bool snapshot_write(struct snapshot_writer *writer, const struct thread *thread,
                    const struct sighting *sighting)
{
    bool is_in_mpi = position_is_in_call(sighting->position) || sighting->activity == LAST_MPI;
    if (is_in_mpi && !came_out_of_mpi(sighting->stack))
        return false;
    if (!writer->record)
        writer->record = state_file_add_record(&(struct block *){NULL}, RECORD_SNAPSHOTS,
                                               sizeof *writer->record, thread->record->number);
    if (!writer->record)
        return false;
    struct snapshot *first = writer->record->snapshots;
    struct snapshot *snapshot = writer->latest == first ? first + 1 : first;
    set_held(snapshot, 0);
    snapshot->position = sighting->position;
    snapshot->opened_by = openmp_opened_by(thread).stack;
    snapshot->activity = (uint16_t)sighting->activity;
    snapshot->reason = (uint16_t)sighting->reason;
    copy_frames(snapshot, sighting->stack);
    snapshot->checksum = snapshot_checksum(snapshot);
    set_held(snapshot, sighting->held_ticks);
    writer->latest = snapshot;
    return true;
}

void snapshot_confirm(struct snapshot_writer *writer, uint64_t held_ticks)
{
    if (writer->latest)
        set_held(writer->latest, held_ticks);
}

void snapshots_close(struct snapshot_writer *writer, uint64_t held_ticks)
{
    for (size_t index = 0; writer->record && index < COUNT_OF(writer->record->snapshots); index++)
        if (writer->record->snapshots[index].held_ticks == HELD_UNTIL_NOW)
            set_held(&writer->record->snapshots[index], held_ticks);
}

void snapshots_withdraw(struct snapshot_writer *writer)
{
    for (size_t index = 0; writer->latest && index < COUNT_OF(writer->record->snapshots); index++)
        set_held(&writer->record->snapshots[index], 0);
    writer->latest = NULL;
}
