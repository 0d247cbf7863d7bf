/* Blocks of known sizes, in a program with neither MPI nor OpenMP. */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-unix.Malloc): blocks are left live on purpose
enum { MB = 1000000, THREADS = 4 };

double big_table[MB / 2];
static char text[3 * MB];
void *volatile kept;

static inline __attribute__((always_inline)) void use_scratch(void)
{
    kept = malloc(6UL * MB); // @scratch
    free(kept);
}

static inline __attribute__((always_inline)) void *hold(void)
{
    return kept = malloc(MB); // @held
}

static void *churn(void *barrier)
{
    void *volatile own = malloc(2UL * MB); // @threads
    for (int round = 0; round < 2000; round++) {
        void *volatile brief = malloc(20000); // @churn
        free(brief);
    }
    pthread_barrier_wait(barrier);
    return own;
}

static void run_threads(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int index = 0; index < THREADS; index++)
        pthread_create(&threads[index], NULL, churn, &barrier);
    if (fork() == 0) {
        kept = malloc(500UL * MB);
        _exit(0);
    }
    wait(NULL);
    for (int index = 0; index < THREADS; index++) {
        void *block;
        pthread_join(threads[index], &block);
        free(block);
    }
}

int main(void)
{
    use_scratch();
    use_scratch();
    use_scratch();
    void *first = hold(), *second = hold();
    free(first);
    free(second);
    run_threads();

    errno = EDOM;
    kept = calloc(MB, 3);            // @calloc
    kept = aligned_alloc(64, 64000); // @aligned_alloc
    kept = memalign(256, 256000);    // @memalign
    kept = valloc(409600);           // @valloc
    void *aligned;
    int failed = posix_memalign(&aligned, 4096, 5UL * MB); // @posix_memalign
    kept = aligned;
    memset(text, 'a', MB - 1);
    kept = strdup(text); // @strdup
    if (failed || errno != EDOM)
        return 1;

    kept = malloc(MB);              // @before_realloc
    kept = realloc(kept, 7UL * MB); // @realloc
    volatile size_t too_much = SIZE_MAX / 2;
    if (realloc(kept, too_much))
        return 2;

    for (int block = 0; block < 100000; block++)
        kept = malloc(200); // @small

    kept = malloc(40UL * MB); // @summit
    free(kept);
    kept = malloc(9UL * MB); // @late
    return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
