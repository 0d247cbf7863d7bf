#include "libompprof/gomp/doacross.h"

#include "common/core/source_status.h"
#include "libompprof/gomp/wrapper.h"
#include "libompprof/model/doacross.h"

enum { MOST_LOOPS = 8 };

#define DEFINE_WAIT(name, shape, words)                                                            \
    _Static_assert((words) == MOST_LOOPS, "it passes on a word for each loop");                    \
    static void measure_##name(PARAMETERS_##words)                                                 \
    {                                                                                              \
        void (*real)(PARAMETERS_##words) = libgomp.entries[ENTRY_##name];                          \
        if (!doacross_begin_untimed(RETURN_ADDRESS))                                               \
            doacross_begin_timed(RETURN_ADDRESS);                                                  \
        real(ARGUMENTS_##words);                                                                   \
        doacross_end();                                                                            \
    }                                                                                              \
    void *_Atomic target_of_##name = (void *)measure_##name;

GOMP_DOACROSS_ENTRIES(DEFINE_WAIT)

#define BYPASS(name, shape, words) target_of_##name = libgomp.entries[ENTRY_##name];

void gomp_doacross_expect(unsigned loops)
{
    static atomic_bool is_noted;
    if (loops <= MOST_LOOPS)
        return;
    GOMP_DOACROSS_ENTRIES(BYPASS)
    if (!atomic_exchange(&is_noted, true))
        RECORD(source_note("openmp", SOURCE_TRUNCATED,
                           "since a nest of more than 8 ordered loops began, the waits of "
                           "`ordered depend` count as work"));
}
