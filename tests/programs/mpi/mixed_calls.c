/* One site makes a seeded mix of short and long calls, and the program adds up their time itself.
 * Arguments: the mix, what makes a call long (size, spin or sleep), and the seed. On 1 rank.
 * Prints the seconds in those calls, in work, and in short calls that lost the CPU. */
#include "check.h"

#include <stdint.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LARGE_BYTES = 16 << 20 };

static char out[LARGE_BYTES], in[LARGE_BYTES];
static const char *cause;
static uint64_t seed;
static int delay_us;
static double in_calls_s, in_work_s, interrupted_s;

static int between(int least, int most)
{
    seed = seed * UINT64_C(6364136223846793005) + 1;
    return least + (int)(seed >> 33) % (most - least + 1);
}

static double spin(int us)
{
    double start_s = PMPI_Wtime(), s;
    while ((s = PMPI_Wtime() - start_s) < us * 1e-6)
        continue;
    return s;
}

/* Reading the clock takes as long as a short call, and is no part of it. So a thread that is
 * interrupted here may as well have been reading the clock. */
static void add_call(double start_s, int is_long)
{
    double end_s = PMPI_Wtime(), read_s = PMPI_Wtime() - end_s;
    in_calls_s += end_s - start_s - (read_s < 1e-6 ? read_s : 0);
    if (!is_long && end_s - start_s > 1e-4)
        interrupted_s += end_s - start_s;
}

__attribute__((noinline)) static void send_to_self(int bytes)
{
    MPI_Request requests[2];
    MPI_Irecv(in, bytes, MPI_BYTE, 0, 0, MPI_COMM_SELF, &requests[0]);
    double start_s = PMPI_Wtime();
    MPI_Isend(out, bytes, MPI_BYTE, 0, 0, MPI_COMM_SELF, &requests[1]);
    add_call(start_s, bytes > 8);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static int delay(MPI_Datatype type, int keyval, void *value, void *state)
{
    (void)type, (void)keyval, (void)value, (void)state;
    if (delay_us && strcmp(cause, "sleep") == 0)
        usleep((useconds_t)delay_us);
    else if (delay_us)
        spin(delay_us);
    return MPI_SUCCESS;
}

/* Nothing in the call's arguments shows how long its callback will take. */
__attribute__((noinline)) static void free_a_type(int us)
{
    static int keyval = MPI_KEYVAL_INVALID;
    MPI_Datatype type;
    if (keyval == MPI_KEYVAL_INVALID)
        MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, delay, &keyval, NULL);
    PMPI_Type_contiguous(2, MPI_INT, &type);
    if (us)
        PMPI_Type_set_attr(type, keyval, NULL);
    delay_us = us;
    double start_s = PMPI_Wtime();
    MPI_Type_free(&type);
    add_call(start_s, us);
}

static void calls(int count, int are_long)
{
    while (count-- > 0)
        if (strcmp(cause, "size") == 0)
            send_to_self(are_long ? between(LARGE_BYTES / 2, LARGE_BYTES) : 8);
        else
            free_a_type(are_long ? between(500, 3000) : 0);
}

static void work(int us)
{
    in_work_s += spin(us);
}

static void run_mix(const char *mix)
{
    if (strcmp(mix, "short_then_long") == 0) {
        calls(between(10000, 20000), 0);
        work(50000);
        calls(128, 1);
    } else if (strcmp(mix, "long_then_short") == 0) {
        calls(128, 1);
        work(50000);
        calls(between(10000, 20000), 0);
    } else if (strcmp(mix, "bursts") == 0) {
        for (int burst = 0; burst < 8; burst++) {
            calls(between(2000, 20000), 0);
            work(between(0, 10000));
            calls(between(10, 30), 1);
        }
    } else {
        int most_between = strcmp(mix, "rare") == 0 ? 20000 : 100;
        calls(10000, 0);
        for (int round = 0; round < 150; round++) {
            calls(between(0, most_between), 0);
            calls(1, 1);
        }
        work(50000);
    }
}

int main(int argc, char **argv)
{
    cause = argv[2];
    seed = strtoull(argv[3], NULL, 10);
    memset(out, 1, sizeof out);
    memset(in, 1, sizeof in);
    MPI_Init(&argc, &argv);
    run_mix(argv[1]);
    printf("%f %f %f\n", in_calls_s, in_work_s, interrupted_s);
    return MPI_Finalize();
}
