#include "common/profile/state/window.h"

#include "common/sources/calls/records.h"
#include "common/sources/mpi/records.h"
#include "common/sources/samples/records.h"

static void reset_site(struct mpi_site_record *site)
{
    *site = (struct mpi_site_record){
        .label = site->label, .named_region = site->named_region, .identity = site->identity};
}

static void reset_wait(struct mpi_wait_record *wait)
{
    wait->calls = wait->ticks = wait->min_ticks = wait->between_ticks = wait->bytes = 0;
}

static void reset_caller(struct mpi_caller_record *caller)
{
    caller->calls = caller->timed_calls = caller->ticks = 0;
}

/* Its thread goes on writing it, so the reader subtracts. */
static void reset_arc(struct call_arc_record *arc, uint64_t now_ticks)
{
    arc->at_reset.calls = arc->calls;
    arc->at_reset.self_ticks = stopwatch_ticks(&arc->self, now_ticks);
    arc->at_reset.total_ticks = stopwatch_ticks(&arc->total, now_ticks);
}

static void reset_record(enum record_kind kind, void *record, uint64_t now_ticks)
{
    switch (kind) {
    case RECORD_MPI_SITE:
        reset_site(record);
        break;
    case RECORD_MPI_WAIT:
        reset_wait(record);
        break;
    case RECORD_MPI_PAIR:
        ((struct mpi_pair_record *)record)->messages = 0;
        ((struct mpi_pair_record *)record)->bytes = 0;
        break;
    case RECORD_MPI_COMMUNICATOR:
        ((struct mpi_communicator_record *)record)->traffic = (struct traffic){0};
        break;
    case RECORD_MPI_FILE:
        ((struct mpi_file_record *)record)->traffic = (struct traffic){0};
        break;
    case RECORD_MPI_CALLER:
        reset_caller(record);
        break;
    case RECORD_SAMPLE:
        ((struct sample_record *)record)->weight = (struct sample_weight){0};
        break;
    case RECORD_OTHER_THREAD:
        ((struct other_thread_record *)record)->weight = (struct sample_weight){0};
        break;
    case RECORD_CALL_ARC:
        reset_arc(record, now_ticks);
        break;
    default:
        break;
    }
}

void block_reset(struct block *block, uint64_t now_ticks)
{
    for (size_t index = 0; index < block->record_count; index++)
        reset_record(block->kind, block->records + index * block->record_bytes, now_ticks);
}
