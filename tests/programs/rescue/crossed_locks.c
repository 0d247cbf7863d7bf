/* Threads 0 and 1 take two locks in opposite orders, and threads 2 and 3 wait for them. */
#include <omp.h>

static omp_lock_t locks[2];
static volatile int calls;

__attribute__((noinline)) void deposit(void)
{
    omp_set_lock(&locks[1]); /* @deposit */
    calls++;
}

__attribute__((noinline)) void withdraw(void)
{
    omp_set_lock(&locks[0]); /* @withdraw */
    calls--;
}

int main(void)
{
    omp_init_lock(&locks[0]);
    omp_init_lock(&locks[1]);
#pragma omp parallel num_threads(4)
    {
        int thread = omp_get_thread_num();
        if (thread < 2)
            omp_set_lock(&locks[thread]);
#pragma omp barrier
        if (thread == 0)
            deposit();
        if (thread == 1)
            withdraw();
#pragma omp barrier
        calls++;
    }
    return 0;
}
