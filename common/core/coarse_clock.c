#include "common/core/coarse_clock.h"

#include "common/base/descriptor_turns.h"
#include "common/core/alternate_stack.h"
#include "common/core/code/readable.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { WORDS_SEARCHED = 512 };

static const uint64_t no_time[2];
struct coarse_clock coarse_clock = {.time = no_time};

struct mapping {
    uintptr_t start, end;
};

static struct mapping find_shared_pages(void)
{
    struct mapping mapping = {0};
    DESCRIPTOR_TURN(wait);
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return mapping;
    char *line = NULL, *rest;
    for (size_t size = 0; !mapping.start && getline(&line, &size, maps) > 0;)
        if (strstr(line, " [vvar]\n") && !strchr(line, '/')) {
            mapping.start = strtoull(line, &rest, 16);
            mapping.end = strtoull(rest + 1, NULL, 16);
        }
    free(line);
    fclose(maps);
    return mapping;
}

/* The real-time clock, since a time namespace shifts the others. Not through libc, where a tool may
 * have replaced the function. */
static struct timespec ask_kernel(void)
{
    struct timespec now = {0};
    syscall(SYS_clock_gettime, CLOCK_REALTIME_COARSE, &now);
    return now;
}

/* The layout differs between kernels, so the clock is known by its value. */
static const volatile uint64_t *find_in_page(const volatile uint64_t *words)
{
    enum { TRIES = 16 };
    for (int attempt = 0; attempt < TRIES; attempt++) {
        struct timespec now = ask_kernel();
        for (int index = 0; now.tv_nsec && index + 1 < WORDS_SEARCHED; index++)
            if (words[index] == (uint64_t)now.tv_sec && words[index + 1] == (uint64_t)now.tv_nsec)
                return &words[index];
        if (ask_kernel().tv_nsec == now.tv_nsec)
            break;
    }
    return NULL;
}

static void look_for_clock(void *unused)
{
    (void)unused;
    struct mapping pages = find_shared_pages();
    const volatile uint64_t *time = NULL;
    /* Reading a page that the kernel does not use would raise SIGBUS. */
    for (uintptr_t page = pages.start; !time && page < pages.end; page += (uintptr_t)getpagesize())
        time = page_is_readable(page) ? find_in_page((const volatile uint64_t *)page) : NULL;
    struct timespec step;
    if (time && clock_getres(CLOCK_REALTIME_COARSE, &step) == 0) {
        coarse_clock.step_ns = (uint64_t)step.tv_nsec;
        coarse_clock.step_ticks = clock_ns_to_ticks(coarse_clock.step_ns);
        coarse_clock.time = time;
    }
}

static void look_on_alternate_stack(void)
{
    alternate_stack_run(look_for_clock, NULL);
}

bool coarse_clock_find(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (coarse_clock.time == no_time)
        pthread_once(&once, look_on_alternate_stack);
    return coarse_clock.step_ticks != 0;
}

uint64_t coarse_clock_steps(uint64_t earlier, uint64_t later)
{
    uint64_t ns = excess_u64(later, earlier);
    return max_u64((ns + coarse_clock.step_ns / 2) / coarse_clock.step_ns, 1);
}
