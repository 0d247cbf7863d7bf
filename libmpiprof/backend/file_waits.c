#include "libmpiprof/backend/file_waits.h"

#include "common/sources/mpi/source.h"
#include "libmpiprof/backend/traffic.h"

/* Of one thread. Further ones name no file. */
enum { MOST_RECORDS = 4096 };

void file_waits_arrive(const struct call *call)
{
    uint64_t returned_ticks = call->thread->record->returned_ticks;
    mpi_file_call = (struct mpi_file_call){
        call->site,
        .lead_ticks = returned_ticks ? excess_u64(call->start_ticks, returned_ticks) : 0};
}

static uint64_t key_of(const struct call *call, struct file_group group, uint64_t file)
{
    uint64_t ranks = (uint64_t)(uint32_t)group.first_world_rank << 32 | (uint32_t)group.ranks;
    return hash_add(hash_add(hash_add(0, (uintptr_t)call->site), ranks), file) | 1;
}

/* NULL when out of memory. */
static struct mpi_file_wait_record *record_of(const struct call *call, struct file_group group,
                                              uint64_t file)
{
    struct thread *thread = call->thread;
    struct mpi_file_wait_record *record =
        thread_find_record(thread, RECORD_MPI_FILE_WAIT, key_of(call, group, file));
    if (!record && thread->records[RECORD_MPI_FILE_WAIT].count >= MOST_RECORDS) {
        file = 0;
        record = thread_find_record(thread, RECORD_MPI_FILE_WAIT, key_of(call, group, file));
    }
    if (record)
        return record;
    record =
        thread_add_record(thread, RECORD_MPI_FILE_WAIT, key_of(call, group, file), sizeof *record);
    if (record)
        *record = (struct mpi_file_wait_record){.label = call->site->label,
                                                .file = file,
                                                .world_peer = group.first_world_rank,
                                                .ranks = group.ranks};
    return record;
}

static void note(const struct call *call, struct file_group group,
                 const struct traffic_key *traffic, struct file_wait_sums one)
{
    /* The site that stands in while the profile is stopped has no name. */
    if (!call->site->label.name[0])
        return;
    struct mpi_file_wait_record *record =
        record_of(call, group, traffic && group.ranks != 1 ? mpi_file_number(traffic->name) : 0);
    if (!record)
        return;
    struct file_wait_sums *sums = &record->sums;
    sums->min_ticks = sums->calls ? min_u64(sums->min_ticks, call->ticks) : call->ticks;
    sums->calls++;
    sums->ticks += call->ticks;
    sums->system_ticks += min_u64(one.system_ticks, call->ticks);
    sums->lead_ticks += one.lead_ticks;
    sums->bytes += one.bytes;
}

void file_waits_leave(const struct call *call, struct file_group group,
                      const struct traffic_key *traffic, uint64_t bytes)
{
    struct mpi_file_call ended = mpi_file_call;
    mpi_file_call.site = NULL;
    if (ended.site == call->site)
        note(call, group, traffic,
             (struct file_wait_sums){.system_ticks = ended.system_ticks,
                                     .lead_ticks = ended.lead_ticks,
                                     .bytes = bytes});
}

void file_waits_complete(const struct call *call, const struct traffic_key *traffic)
{
    /* A rank that is late for the operation was late for the call that started it. */
    note(call, (struct file_group){NO_WORLD_RANK, 0}, traffic,
         (struct file_wait_sums){.lead_ticks = mpi_file_call.lead_ticks});
    mpi_file_call.lead_ticks = 0;
}
