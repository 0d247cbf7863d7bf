/* Prints the nanoseconds of a clock read, and of small calls on a file. Each is the best of several
 * batches, since the kernel's share varies by more than the profiler's. */
#include "read_clock.h"

#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { BATCHES = 40, CALLS = 20000 };

static const char *volatile text = "12345678";
static int file;
static FILE *stream;

#define MEASURE(name, call)                                                                        \
    do {                                                                                           \
        double best_s = 1e9;                                                                       \
        for (int batch = 0; batch < BATCHES; batch++) {                                            \
            lseek(file, 0, SEEK_SET);                                                              \
            rewind(stream);                                                                        \
            double start_s = omp_get_wtime();                                                      \
            for (int count = 0; count < CALLS; count++)                                            \
                (call);                                                                            \
            double spent_s = omp_get_wtime() - start_s;                                            \
            best_s = spent_s < best_s ? spent_s : best_s;                                          \
        }                                                                                          \
        printf("%s %.2f\n", name, best_s * 1e9 / CALLS);                                           \
    } while (0)

static void *do_nothing(void *unused)
{
    return unused;
}

int main(void)
{
    /* From then on glibc locks its streams, as it does in any job with MPI or a team. */
    pthread_t thread;
    pthread_create(&thread, NULL, do_nothing, NULL);
    pthread_join(thread, NULL);
#pragma omp parallel num_threads(1)
    {
        file = creat("written", 0600);
        stream = fopen("buffered", "w");
        int null = open("/dev/null", O_WRONLY);
        MEASURE("clock", READ_CLOCK());
        MEASURE("write", (void)!write(file, text, 8));
        MEASURE("fputc", fputc('x', stream));
        MEASURE("fwrite", fwrite(text, 8, 1, stream));
        MEASURE("fprintf", fprintf(stream, "%d\n", count));
        MEASURE("write-to-no-file", (void)!write(null, text, 8));
        MEASURE("open-and-close", close(open("written", O_RDONLY)));
    }
    return 0;
}
