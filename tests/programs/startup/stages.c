/* stages COMPUTE_S NAP_S AFTER_S LATE_RANK: that rank computes and naps before MPI_Init, and naps
 * after MPI_Finalize. It prints what its own clock says. Every rank reads the file "input" first.
 * With no arguments, it starts no MPI, prints how many state files there are, and ends as $THEN
 * says. */
#include "tests/programs/sampling/burn.h"

#include <glob.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double nap(double seconds)
{
    double start_s = now_s();
    usleep((useconds_t)(seconds * 1e6));
    return now_s() - start_s;
}

OWN_FRAME static void read_mesh(double seconds)
{
    BURN(seconds) /* @mesh */
}

static void read_input(void)
{
    char text[64];
    FILE *input = fopen("input", "r");
    if (input && fread(text, 1, sizeof text, input) > 0)
        fclose(input);
}

static int do_without_mpi(void)
{
    glob_t found = {0};
    glob("../state/*.state", 0, NULL, &found);
    printf("%zu\n", found.gl_pathc);
    fflush(stdout);
    const char *asked = getenv("THEN"), *then = asked ? asked : "";
    if (strcmp(then, "_exit") == 0)
        _exit(0);
    if (strcmp(then, "kill") == 0)
        raise(SIGKILL);
    return strcmp(then, "exec") == 0 ? execlp("true", "true", NULL) : 0;
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return do_without_mpi();
    double start_s = now_s();
    const char *rank = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("OMPI_COMM_WORLD_RANK");
    int is_late = !rank || atoi(rank) == atoi(argv[4]);
    read_input();
    read_mesh(is_late * atof(argv[1]));
    double nap_s = nap(is_late * atof(argv[2])), before_s = now_s() - start_s;
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    double after_s = nap(is_late * atof(argv[3]));
    if (is_late)
        printf("%f %f %f\n", before_s, nap_s, after_s);
    return 0;
}
