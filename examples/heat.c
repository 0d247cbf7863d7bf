/* Heat spreading through a plate, by explicit finite differences: MPI divides the rows among
 * ranks, and OpenMP divides a rank's rows among its threads.
 *
 * The flaw: the top rows hold a material that reacts as it warms, which costs far more to compute
 * than conduction does. Equal blocks of rows leave all of that to one thread of rank 0.
 *
 *     heat [STEPS]
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 512, COLUMNS = 512, REACTING_ROWS = 64, REACTION_SUBSTEPS = 4, DEFAULT_STEPS = 400 };

/* One rank's rows, from 1 to `rows`, between two rows that hold copies of its neighbours'. */
struct strip {
    int first_row;
    int rows;
    int above, below;
    double (*now)[COLUMNS];
    double (*next)[COLUMNS];
};

static struct strip make_strip(int rank, int ranks)
{
    struct strip strip = {
        .first_row = ROWS * rank / ranks,
        .rows = ROWS * (rank + 1) / ranks - ROWS * rank / ranks,
        .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        .below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL,
    };
    strip.now = calloc((size_t)strip.rows + 2, sizeof *strip.now);
    strip.next = calloc((size_t)strip.rows + 2, sizeof *strip.next);
    if (!strip.now || !strip.next) {
        perror("heat");
        exit(EXIT_FAILURE);
    }
    for (int row = 1; row <= strip.rows; row++)
        strip.now[row][0] = strip.next[row][0] = 1; /* the left edge is held hot */
    return strip;
}

static void exchange_edges(const struct strip *strip)
{
    double(*now)[COLUMNS] = strip->now;
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(now[0], COLUMNS, MPI_DOUBLE, strip->above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(now[strip->rows + 1], COLUMNS, MPI_DOUBLE, strip->below, 0, MPI_COMM_WORLD,
              &requests[1]);
    MPI_Isend(now[1], COLUMNS, MPI_DOUBLE, strip->above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(now[strip->rows], COLUMNS, MPI_DOUBLE, strip->below, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

static double react(double temperature)
{
    for (int substep = 0; substep < REACTION_SUBSTEPS; substep++)
        temperature += 1e-3 * exp(-1 / (temperature + 0.2));
    return temperature;
}

/* Returns the largest change. */
static double advance(struct strip *strip)
{
    double(*now)[COLUMNS] = strip->now, (*next)[COLUMNS] = strip->next;
    double change = 0;
#pragma omp parallel for schedule(static) reduction(max : change)
    for (int row = 1; row <= strip->rows; row++) {
        for (int column = 1; column < COLUMNS - 1; column++) {
            double around = now[row - 1][column] + now[row + 1][column] + now[row][column - 1] +
                            now[row][column + 1];
            double value = 0.2 * (now[row][column] + around);
            if (strip->first_row + row <= REACTING_ROWS)
                value = react(value);
            next[row][column] = value;
            if (fabs(value - now[row][column]) > change)
                change = fabs(value - now[row][column]);
        }
    }
    strip->now = next;
    strip->next = now;
    return change;
}

int main(int argc, char **argv)
{
    int threading, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_STEPS;

    struct strip strip = make_strip(rank, ranks);
    double change = 0;
    for (long step = 0; step < steps; step++) {
        exchange_edges(&strip);
        change = advance(&strip);
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("After %ld steps the largest change is %.6e\n", steps, change);

    free(strip.now);
    free(strip.next);
    MPI_Finalize();
    return 0;
}
