/* Requests that are freed while they are active, which the profiler may keep. On 2 ranks. */
#include "check.h"

#include <pthread.h>

static int out[5], in[10], peer;

static int note_deletion(MPI_Comm comm, int keyval, void *deleted, void *state)
{
    (void)comm, (void)keyval, (void)state;
    *(int *)deleted = 1;
    return MPI_SUCCESS;
}

static void deliver(MPI_Comm comm)
{
    MPI_Barrier(WORLD);
    MPI_Ssend(out, 5, MPI_INT, peer, 0, comm);
    MPI_Barrier(WORLD);
}

static MPI_Comm used_by_a_freed_receive(void)
{
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Recv_init(in, 10, MPI_INT, peer, 0, comm, &request);
    /* expect 4 0 80 */
    MPI_Start(&request);
    MPI_Request_free(&request);
    deliver(comm);
    return comm;
}

static void communicators_end_on_time(void)
{
    int keyval, deleted = 0;
    MPI_Comm comm = used_by_a_freed_receive();
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_deletion, &keyval, NULL);
    MPI_Comm_set_attr(comm, keyval, &deleted);
    MPI_Comm_free(&comm);
    CHECK(deleted);
    comm = used_by_a_freed_receive();
    MPI_Comm_disconnect(&comm);
}

static void pending_at_a_disconnect(void)
{
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Irecv(in, 10, MPI_INT, peer, 0, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Comm_disconnect(&comm);
    deliver(WORLD);
}

static void file_write(void)
{
    MPI_File file;
    MPI_Request request;
    MPI_File_open(WORLD, "freed.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    /* expect 2 40 0 */
    MPI_File_iwrite_at(file, peer * (MPI_Offset)sizeof out, out, 5, MPI_INT, &request);
    MPI_Request_free(&request);
    MPI_File_close(&file);
}

static void truncated_unnoticed(void)
{
    MPI_Request request;
    MPI_Irecv(in, 1, MPI_INT, peer, 0, WORLD, &request);
    MPI_Request_free(&request);
    deliver(WORLD);
    MPI_Irecv(in, 10, MPI_INT, peer, 0, WORLD, &request); // @beside_truncated
    MPI_Request_free(&request);
    deliver(WORLD);
}

static void *call_mpi(void *unused)
{
    MPI_Comm_size(WORLD, &(int){0});
    return unused;
}

int main(int argc, char **argv)
{
    const char *setting = getenv("THREADS");
    int provided, threads = setting ? (int)strtol(setting, NULL, 10) : 0;
    MPI_Init_thread(&argc, &argv, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    peer = 1 - world_rank();
    communicators_end_on_time();
    pending_at_a_disconnect();
    file_write();
    pthread_t second;
    if (threads > 1 && pthread_create(&second, NULL, call_mpi, NULL) == 0)
        pthread_join(second, NULL);
    if (getenv("TRUNCATE"))
        truncated_unnoticed();
    MPI_Finalize();
    return 0;
}
