#include "libmpiprof/backend/thread_data.h"

#include "common/core/alternate_stack.h"

#include <stdlib.h>

static void add_data(void *owner)
{
    struct thread *thread = owner;
    struct thread_data *data = calloc(1, sizeof *data);
    if (data)
        table_init(&data->callers);
    SOURCE_DATA(thread, mpi) = data;
}

struct thread_data *thread_data_of(struct thread *thread)
{
    if (!SOURCE_DATA(thread, mpi))
        alternate_stack_run(add_data, thread);
    return SOURCE_DATA(thread, mpi);
}
