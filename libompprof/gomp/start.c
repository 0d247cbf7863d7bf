/* Hands the wrappers to the front library, and starts to measure libgomp. */
#include "common/core/process.h"
#include "common/core/source.h"
#include "libompprof/gomp/wrapper.h"
#include "libompprof/model/source.h"

#include <pthread.h>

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
        openmp_source_start(
            range_around(libgomp.entries[ENTRY_GOMP_parallel]),
            "libgomp does not show static loops, master and masked, reductions or most "
            "atomics; a static loop's closing wait is under a barrier, or under its region");
    if (functions->get_num_threads == libgomp.get_num_threads)
        return wrappers;
    if (recording)
        source_note("openmp", SOURCE_TRUNCATED,
                    "the process has several copies of libgomp, and only the first is measured");
    return NULL;
}
