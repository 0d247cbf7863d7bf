/* The hooks that must run even if the OpenMP plug-in, which has the others, is never loaded. */
#include "common/sources/openmp/source.h"

#include "common/core/process/late_start.h"
#include "common/core/source.h"

void (*_Atomic openmp_query)(struct openmp_context *context);
struct frame_record (*_Atomic openmp_opener_query)(const struct thread *thread);

bool (*_Atomic openmp_sample_listener)(const void *return_address, uint64_t time_ns);

struct openmp_context openmp_context_now(void)
{
    struct openmp_context context = {0};
    if (openmp_query)
        openmp_query(&context);
    return context;
}

static void note_no_runtime(void)
{
    source_note("openmp", SOURCE_UNAVAILABLE, "no OpenMP runtime started the profiler");
}

static void note_late_start(void)
{
    if (late_start_of_run().is_unknown)
        source_truncate("openmp", "the time before the first OpenMP call is left out; `mpiprof "
                                  "run` includes it");
}

const struct source openmp_source = {.open = note_no_runtime, .end_run = note_late_start};
