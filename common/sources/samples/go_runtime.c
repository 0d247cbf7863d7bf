#include "common/sources/samples/go_runtime.h"

#include "common/base/clock.h"
#include "common/core/alternate_stack.h"
#include "common/core/code/image.h"

/* Ten times as long as Go lets a goroutine run. */
enum { LONGEST_SILENCE_NS = NS_PER_S / 10 };

enum { GO_FLAGS = SA_SIGINFO | SA_ONSTACK | SA_RESTART, NOTE_OF_GO_BUILD = 4 };

struct query {
    uintptr_t address;
    bool is_go;
};

static void look_for_note(void *argument)
{
    struct query *query = argument;
    struct mapping mapping;
    struct image image;
    query->is_go = mapping_find(query->address, &mapping) &&
                   image_from_mapping(&mapping, query->address, &image) &&
                   image_note(&image, "Go", NOTE_OF_GO_BUILD).count > 0;
}

bool go_runtime_has_set(const struct sigaction *action)
{
    struct query query = {(uintptr_t)action->sa_sigaction, false};
    if ((action->sa_flags & GO_FLAGS) == GO_FLAGS && sigismember(&action->sa_mask, SIGSEGV))
        alternate_stack_run(look_for_note, &query);
    return query.is_go;
}

bool go_runtime_wants(bool is_programs)
{
    static FAST_THREAD_LOCAL uint64_t given_at_ns;
    uint64_t now_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    if (!is_programs && now_ns - given_at_ns < LONGEST_SILENCE_NS)
        return false;
    given_at_ns = now_ns;
    return true;
}
