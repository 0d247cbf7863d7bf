#include "libompprof/gomp/wrapper.h"

#include "common/core/module.h"
#include "common/core/process.h"
#include "common/core/source.h"
#include "libompprof/code/branch.h"
#include "libompprof/code/tail_call.h"
#include "libompprof/model/run.h"

#include <pthread.h>

struct gomp_functions libgomp;
struct code_range wrappers_code;

#define WRAPPER(name, shape, words) (void *)wrap_##name,
static void *const wrappers[GOMP_ENTRY_COUNT] = {GOMP_ENTRIES(WRAPPER)};

EXPORTED wrap_gomp_function mpiprof_openmp_wrap_gomp;

void *const *mpiprof_openmp_wrap_gomp(const struct gomp_functions *functions)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool is_first = !libgomp.get_num_threads;
    if (is_first) {
        libgomp = *functions;
        wrappers_code = range_around(wrappers[0]);
    }
    pthread_mutex_unlock(&lock);

    /* Each thread that gets the wrappers must find the profiler started. */
    bool recording = process_start();
    if (is_first)
        run_start(range_around(libgomp.entries[ENTRY_GOMP_parallel]),
                  "libgomp does not show static loops, master and masked, reductions or most "
                  "atomics; a static loop's closing wait is under a barrier, or under its region");
    if (functions->get_num_threads == libgomp.get_num_threads)
        return wrappers;
    if (recording)
        source_note("openmp", SOURCE_TRUNCATED,
                    "the process has several copies of libgomp, and only the first is measured");
    return NULL;
}

COLD void gomp_move_to_body(struct construct_record *record, const void *return_address)
{
    if (record->label.place.module)
        record->label.place = module_place_of((uintptr_t)branch_when_true(return_address));
    record->before_body = true;
}

const void *gomp_tail_call_address(struct recorder *self)
{
    const struct frame *frame = self->top;
    while (frame->kind != FRAME_REGION && frame->kind != FRAME_TASK && frame->kind != FRAME_ROOT)
        frame--;
    struct table_entry *entry =
        frame->address ? table_claim(&self->tail_calls, (word)frame->address) : NULL;
    if (entry && !entry->value)
        entry->value = (void *)tail_call_in(body_at(frame->address));
    return entry ? entry->value : NULL;
}
