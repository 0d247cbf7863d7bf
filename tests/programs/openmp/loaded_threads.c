/* A library whose constructor waits for threads that use OpenMP, while dlopen holds the loader's
 * lock. It has the function of extension.c. */
#include <omp.h>
#include <pthread.h>

static int sum;

int sum_of_thread_numbers(void)
{
    return sum;
}

static void *open_region(void *unused)
{
#pragma omp parallel num_threads(3)
    {
#pragma omp task untied
        __atomic_add_fetch(&sum, 1, __ATOMIC_RELAXED);
    }
    return unused;
}

__attribute__((constructor)) static void warm_up(void)
{
    pthread_t thread;
    open_region(NULL);
#pragma omp target nowait
    {
    }
#pragma omp taskwait
    if (pthread_create(&thread, NULL, open_region, NULL) == 0)
        pthread_join(thread, NULL);
}
