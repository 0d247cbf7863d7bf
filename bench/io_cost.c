/* Prints the nanoseconds of a clock read, and those that the profiler adds to small calls on a
 * file. The kernel's share varies by more than that, so short batches through the wrapper take
 * turns with ones straight into libc, and the median difference counts. */
#include "read_clock.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BATCHES = 501, CALLS = 1024 };

static struct calls {
    __typeof__(write) *write;
    __typeof__(fputc) *fputc;
    __typeof__(fwrite) *fwrite;
    __typeof__(fprintf) *fprintf;
    __typeof__(open) *open;
    __typeof__(close) *close;
} bare, wrapped = {write, fputc, fwrite, fprintf, open, close};

static int file, null;
static FILE *stream;

#define BATCH(name, call)                                                                          \
    static double name(const volatile struct calls *calls)                                         \
    {                                                                                              \
        (void)calls;                                                                               \
        lseek(file, 0, SEEK_SET);                                                                  \
        double start_s = omp_get_wtime();                                                          \
        for (int count = 0; count < CALLS; count++)                                                \
            (call);                                                                                \
        return (omp_get_wtime() - start_s) * 1e9 / CALLS;                                          \
    }

BATCH(clock_ns, READ_CLOCK())
BATCH(write_ns, calls->write(file, "12345678", 8))
BATCH(fputc_ns, calls->fputc('x', stream))
BATCH(fwrite_ns, calls->fwrite("12345678", 8, 1, stream))
BATCH(fprintf_ns, calls->fprintf(stream, "%d\n", count))
BATCH(null_ns, calls->write(null, "12345678", 8))
BATCH(open_ns, calls->close(calls->open("written", O_RDONLY)))

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void measure(const char *name, double (*batch_ns)(const volatile struct calls *))
{
    double added_ns[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        added_ns[batch] = batch_ns(&wrapped);
        added_ns[batch] -= batch_ns == clock_ns ? 0 : batch_ns(&bare);
    }
    qsort(added_ns, BATCHES, sizeof *added_ns, ascending);
    printf("%s %.2f\n", name, added_ns[BATCHES / 2]);
}

int main(void)
{
    void *libc = dlopen("libc.so.6", RTLD_NOW);
    bare = (struct calls){dlsym(libc, "write"),   dlsym(libc, "fputc"), dlsym(libc, "fwrite"),
                          dlsym(libc, "fprintf"), dlsym(libc, "open"),  dlsym(libc, "close")};
    file = creat("written", 0600);
    null = open("/dev/null", O_WRONLY);
    stream = fopen("buffered", "w");
#pragma omp parallel num_threads(1)
    {
        measure("clock", clock_ns);
        measure("write", write_ns);
        measure("fputc", fputc_ns);
        measure("fwrite", fwrite_ns);
        measure("fprintf", fprintf_ns);
        measure("write-to-no-file", null_ns);
        measure("open-and-close", open_ns);
    }
    return 0;
}
