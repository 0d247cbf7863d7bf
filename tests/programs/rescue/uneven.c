/* Four ranks take 40, 40, 80 and 160 ms for a step, so the job's balance is a half, and that of its
 * first two ranks is perfect. They sleep, also as they wait, to leave the machine free. It goes on
 * until there is a file named "abort" or "finish". Each rank puts its process id in a file. */
#include "../mpi/check.h"

#include <sys/resource.h>
#include <unistd.h>

static int all_finish(int finishes)
{
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &finishes, 1, MPI_INT, MPI_MAX, WORLD, &request);
    for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), !is_done;)
        usleep(2000);
    return finishes; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): MPI_Test has completed it
}

static void note_process(int rank)
{
    char name[32];
    snprintf(name, sizeof name, "pid%d", rank);
    FILE *file = fopen(name, "w");
    fprintf(file, "%d\n", getpid());
    fclose(file);
}

int main(int argc, char **argv)
{
    static const int step_us[] = {40000, 40000, 80000, 160000};
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    MPI_Init(&argc, &argv);
    int rank = world_rank();
    for (int step = 0; !all_finish(access("finish", F_OK) == 0); step++) {
        usleep(step_us[rank % 4]); /* @step */
        if (step == 5)
            note_process(rank);
        if (rank == 3 && access("abort", F_OK) == 0)
            MPI_Abort(WORLD, 7); /* @abort */
    }
    return MPI_Finalize();
}
