#include "common/sources/samples/sampler.h"

#include "common/base/kernel_memory.h"
#include "common/base/memory.h"
#include "common/core/signal_stack.h"

#include <unistd.h>

/* Linux 6.13's way to a guard page that does not split its mapping. */
#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102
#endif

enum { FIRST_SAMPLERS = 2, MOST_SAMPLERS_AT_ONCE = 256, MOST_SPLITTING_GUARDS = 64 };

atomic_bool sampling_is_open;
FAST_THREAD_LOCAL struct sampler *this_sampler;

/* Memory is mapped for many samplers and their handlers' stacks at once, since a mapping for each
 * would halve the number of threads that the program can start. */
static struct spare {
    size_t taken;
    size_t count;
    struct sampler *samplers;
    char *stacks;
} spare;

static size_t whole_pages(size_t bytes)
{
    size_t page_bytes = (size_t)getpagesize();
    return (bytes + page_bytes - 1) / page_bytes * page_bytes;
}

static size_t stack_bytes(void)
{
    return whole_pages(1) + whole_pages(HANDLER_STACK_BYTES + sizeof(struct sampler_workspace));
}

static bool map_more(void)
{
    size_t count = min_u64(max_u64(spare.taken / 2, FIRST_SAMPLERS), MOST_SAMPLERS_AT_ONCE);
    size_t samplers_bytes = whole_pages(count * sizeof(struct sampler));
    size_t bytes = samplers_bytes + count * stack_bytes();
    char *memory = memory_map_stack(bytes);
    if (!memory)
        return false;
    spare = (struct spare){spare.taken, count, (struct sampler *)memory, memory + samplers_bytes};
    return true;
}

struct sampler *sampler_allocate(void)
{
    if (spare.count == 0 && !map_more())
        return NULL;
    size_t guard_bytes = whole_pages(1);
    if (kernel_madvise(spare.stacks, guard_bytes, MADV_GUARD_INSTALL) != 0 &&
        spare.taken < MOST_SPLITTING_GUARDS)
        kernel_mprotect(spare.stacks, guard_bytes, PROT_NONE);
    struct sampler *sampler = spare.samplers++;
    sampler->workspace = (void *)(spare.stacks + guard_bytes + HANDLER_STACK_BYTES);
    spare.stacks += stack_bytes();
    spare.count--;
    spare.taken++;
    return sampler;
}

void sampler_forget_memory(void)
{
    spare = (struct spare){0};
}
