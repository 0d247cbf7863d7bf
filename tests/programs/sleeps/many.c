/* Hundreds of threads sleep in a named region, and the main thread waits for a page meanwhile. */
#include "tests/programs/sleeps/timed.h"

#include <linux/userfaultfd.h>
#include <mpiprof.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

enum { THREADS = 300, NAP_US = 1500000 };

static int faults;

static void *nap(void *unused)
{
    mpiprof_region_begin("nap");
    usleep(NAP_US); // @crowd
    mpiprof_region_end("nap");
    return unused;
}

static void *give_page_late(void *unused)
{
    usleep(NAP_US * 2 / 3);
    close(faults);
    return unused;
}

/* As a major fault would, but for a time that does not depend on a disk. */
static void wait_for_page(void)
{
    size_t bytes = (size_t)getpagesize();
    volatile char *page = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct uffdio_register range = {.range = {(size_t)page, bytes},
                                    .mode = UFFDIO_REGISTER_MODE_MISSING};
    faults = (int)syscall(SYS_userfaultfd, 0);
    if (ioctl(faults, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API}) != 0 ||
        ioctl(faults, UFFDIO_REGISTER, &range) != 0)
        return;
    pthread_create(&(pthread_t){0}, NULL, give_page_late, NULL);
    TIMED((void)*page); // @fault
}

int main(void)
{
    pthread_t threads[THREADS];
    mpiprof_region_begin("all");
    for (int index = 0; index < THREADS; index++)
        pthread_create(&threads[index], NULL, nap, NULL);
    wait_for_page();
    for (int index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);
    mpiprof_region_end("all");
    print_blocked();
    return 0;
}
