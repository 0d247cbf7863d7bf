/* Counts a thread from its start where the sampler, which otherwise sees to that, is off. */
#include "common/sources/counters/counters.h"

#include <errno.h>
#include <stdlib.h>

struct start {
    void *(*routine)(void *);
    void *argument;
};

static void *start_thread(void *allocated)
{
    struct start start = *(struct start *)allocated;
    free(allocated);
    counters_adopt_plain_thread();
    return start.routine(start.argument);
}

int counters_create_thread(thread_creator *create, pthread_t *thread,
                           const pthread_attr_t *attributes, void *(*routine)(void *),
                           void *argument)
{
    struct start *start = malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct start){routine, argument};
    int failure = create(thread, attributes, start_thread, start);
    if (failure)
        free(start);
    return failure;
}
