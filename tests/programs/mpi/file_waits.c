/* Collective MPI-IO with one planted delay in each phase, on 2 ranks. For each phase, rank 0 prints
 * its name, the time that the ranks spent in it, and how much of that came before the last one
 * arrived, all by their own clocks. Each phase is a function, so that the report can be read by it.
 * With SLOW_DISK, this is a library that makes writing to one file take long. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1024, BLOCKS = 64, DELAY_US = 30000, STEPS = 4 };

#ifdef SLOW_DISK
static ssize_t delay(int file, ssize_t bytes)
{
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "slow.data"))
        usleep((useconds_t)(DELAY_US * bytes / (BLOCKS * BLOCK_BYTES)));
    return bytes;
}

#define SLOW(name, data_type, count_type)                                                          \
    ssize_t name(int file, data_type data, count_type count, off_t offset)                         \
    {                                                                                              \
        return delay(file,                                                                         \
                     ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))(file, data, count, offset));    \
    }
SLOW(pwrite, const void *, size_t)
SLOW(pwrite64, const void *, size_t)
SLOW(pwritev, const struct iovec *, int)
#else
#include <mpi.h>

static int rank;
static char data[BLOCKS * BLOCK_BYTES];
static double start_s, spent_s, waited_s;
static MPI_Datatype stripes;
static MPI_File file;

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void arrive(int late_rank)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == late_rank)
        usleep(DELAY_US);
    start_s = now_s();
}

static void leave(void)
{
    double end_s = now_s(), last_s;
    MPI_Allreduce(&start_s, &last_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    spent_s += end_s - start_s;
    /* A call that ends before the last rank has come did not wait for it. */
    waited_s += last_s < end_s ? last_s - start_s : 0;
}

static void print_phase(const char *name)
{
    double own[] = {spent_s, waited_s}, all[2];
    MPI_Reduce(own, all, 2, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%s %f %f\n", name, all[0], all[1]);
    spent_s = waited_s = 0;
}

#define PHASE(name, steps, late_rank, ...)                                                         \
    __attribute__((noinline)) static void name(void)                                               \
    {                                                                                              \
        for (int step = 0; step < (steps); step++) {                                               \
            arrive(late_rank);                                                                     \
            __VA_ARGS__;                                                                           \
            leave();                                                                               \
        }                                                                                          \
        print_phase(#name);                                                                        \
    }

#define OPEN(path)                                                                                 \
    MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file)
#define SET_VIEW()                                                                                 \
    MPI_File_set_view(file, (MPI_Offset)BLOCK_BYTES *rank, MPI_BYTE, stripes, "native",            \
                      MPI_INFO_NULL)
#define ALL_DATA file, 0, data, sizeof data, MPI_BYTE

PHASE(late_open, 1, 1, OPEN("late.data"))
PHASE(late_view, STEPS, 1, SET_VIEW())
PHASE(late_write, STEPS, 1, MPI_File_write_at_all(ALL_DATA, MPI_STATUS_IGNORE))
PHASE(late_read, STEPS, 0, MPI_File_read_at_all(ALL_DATA, MPI_STATUS_IGNORE))
PHASE(late_split, STEPS, 1, MPI_File_write_at_all_begin(ALL_DATA),
      MPI_File_write_at_all_end(file, data, MPI_STATUS_IGNORE))
PHASE(late_request, STEPS, 1, MPI_Request request; MPI_File_iwrite_at_all(ALL_DATA, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE))
PHASE(late_sync, 1, 1, MPI_File_sync(file))
PHASE(late_close, 1, 1, MPI_File_close(&file))
PHASE(slow_write, STEPS, -1, MPI_File_write_at_all(ALL_DATA, MPI_STATUS_IGNORE))
PHASE(late_and_slow_write, STEPS, 1, MPI_File_write_at_all(ALL_DATA, MPI_STATUS_IGNORE))

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Type_vector(BLOCKS, BLOCK_BYTES, 2 * BLOCK_BYTES, MPI_BYTE, &stripes);
    MPI_Type_commit(&stripes);
    void (*const phases[])(void) = {late_open,  late_view,    late_write, late_read,
                                    late_split, late_request, late_sync,  late_close};
    for (size_t phase = 0; phase < sizeof phases / sizeof *phases; phase++)
        if (phases[phase] != late_request || !getenv("NO_REQUESTS"))
            phases[phase]();
    OPEN("slow.data");
    SET_VIEW();
    slow_write();
    late_and_slow_write();
    MPI_File_close(&file);
    return MPI_Finalize();
}
#endif
