// A callback spends 0.1 s and then leaves its MPI call, in the way that the argument names. The
// thread then works, starts a thread that works, and allocates, all from frames that are deeper
// than the call's and leave its remains whole. Prints the time that this took.
// With a second argument, it pauses instead. On 1 rank.
#include "../sampling/burn.h"

#include <mpi.h>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <string>
#include <unistd.h>

extern "C" void mpi_send_(void *, MPI_Fint *, MPI_Fint *, MPI_Fint *, MPI_Fint *, MPI_Fint *,
                          MPI_Fint *);

namespace
{
std::string way;
sigjmp_buf outside, inside;
bool pauses;
void *volatile kept;

bool is(const char *part)
{
    return way.find(part) != std::string::npos;
}

void leave(sigjmp_buf to)
{
    if (is("throw"))
        throw 1;
    if (is("cancel")) {
        pthread_cancel(pthread_self());
        pthread_testcancel();
    }
    siglongjmp(to, 1);
}

// Its first calls return, so that its last takes the usual way through the wrappers.
__attribute__((noinline)) void send(int dest)
{
    MPI_Fint count = 0, type = MPI_Type_c2f(MPI_INT), comm = MPI_Comm_c2f(MPI_COMM_WORLD), error;
    if (is("fortran"))
        mpi_send_(&error, &count, &type, &dest, &count, &comm, &error);
    else
        MPI_Send(&error, 0, MPI_INT, dest, 0, MPI_COMM_WORLD);
    kept = nullptr;
}

void on_error(MPI_Comm *comm, int *, ...)
{
    if (*comm == MPI_COMM_SELF)
        leave(inside);
    // To leave an inner call is not to leave this one.
    try {
        if (is("nested") && !sigsetjmp(inside, 0))
            MPI_Bsend(comm, 0, MPI_INT, 99, 0, MPI_COMM_SELF);
    } catch (int) {
        kept = nullptr;
    }
    usleep(100 * 1000);
    int size;
    MPI_Comm_size(MPI_COMM_SELF, &size);
    leave(outside);
}

void *work_in_new_thread(void *)
{
    BURN(0.05)
    return nullptr;
}

__attribute__((noinline)) void work_afterwards()
{
    pthread_t thread;
    while (pauses)
        pause();
    BURN(0.1)
    kept = malloc(1 << 24); // @allocate
    pthread_create(&thread, nullptr, work_in_new_thread, nullptr);
    pthread_join(thread, nullptr);
}

struct Aftermath {
    __attribute__((noinline)) ~Aftermath()
    {
        double start_s = PMPI_Wtime();
        char untouched[1 << 16];
        kept = untouched;
        work_afterwards();
        kept = nullptr;
        std::printf("%f\n", PMPI_Wtime() - start_s);
    }
};

void *run(void *)
{
    for (int round = 0; round < 3 * !is("first"); round++)
        send(MPI_PROC_NULL);
    Aftermath aftermath;
    try {
        if (!sigsetjmp(outside, 0))
            send(99);
    } catch (int) {
        kept = nullptr;
    }
    return nullptr;
}
} // namespace

int main(int argc, char **argv)
{
    int provided;
    pthread_t thread;
    MPI_Errhandler handler;
    way = argv[1];
    pauses = argc > 2;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    if (is("cancel")) {
        pthread_create(&thread, nullptr, run, nullptr);
        pthread_join(thread, nullptr);
    } else {
        run(nullptr);
    }
    return MPI_Finalize();
}
