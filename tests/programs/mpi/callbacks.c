/* MPI calls made from inside other MPI calls, and a call that never returns. On 2 ranks. */
#include "check.h"

#include <setjmp.h>
#include <unistd.h>

static int copies, sum_at_finalize;
static jmp_buf escape;

static int at_finalize(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)comm, (void)keyval, (void)value, (void)state;
    /* expect 2 8 8 */
    MPI_Allreduce(&(int){1}, &sum_at_finalize, 1, MPI_INT, MPI_SUM, WORLD);
    return MPI_SUCCESS;
}

/* The compiler makes this call a jump. */
static int ends_in_a_call(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)comm, (void)keyval, (void)state;
    return MPI_Bcast(value, 1, MPI_INT, 0, WORLD);
}

static int at_free(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)comm, (void)keyval, (void)value, (void)state;
    if (world_rank() == 0)
        usleep(200 * 1000);
    /* expect 2 0 0 */
    MPI_Barrier(WORLD);
    return MPI_SUCCESS;
}

static int count_copy(MPI_Comm comm, int keyval, void *state, void *value, void *copy, int *copied)
{
    (void)comm, (void)keyval, (void)state, (void)value, (void)copy;
    copies++;
    *copied = 0;
    return MPI_SUCCESS;
}

static void attach(MPI_Comm comm, MPI_Comm_delete_attr_function *on_delete)
{
    static int value;
    int keyval;
    MPI_Comm_create_keyval(count_copy, on_delete, &keyval, NULL);
    MPI_Comm_set_attr(comm, keyval, &value);
}

static void jump_out(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(escape, 1);
}

static void abandon_a_call_and_work(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(escape))
        MPI_Send(&copies, 1, MPI_INT, 99, 0, WORLD);
    usleep(300 * 1000);
}

int main(int argc, char **argv)
{
    MPI_Comm comm;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(WORLD, &comm);
    attach(comm, at_free);
    attach(MPI_COMM_SELF, at_finalize);
    attach(MPI_COMM_SELF, ends_in_a_call);
    attach(WORLD, MPI_COMM_NULL_DELETE_FN);
    MPI_Comm_free(&comm);
    abandon_a_call_and_work();
    MPI_Finalize();
    CHECK(sum_at_finalize == 2 && copies == 0);
    return 0;
}
