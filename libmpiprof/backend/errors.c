#include "libmpiprof/backend/errors.h"

#include <pthread.h>
#include <stdatomic.h>

static struct {
    pthread_mutex_t lock;
    const struct thread *_Atomic first;
    atomic_bool are_several;
} callers = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

MPI_Errhandler errors_return_handler(void)
{
#if defined STANDARD_ABI
    /* In Intel MPI 2021.17 the two have each other's values. It converts them to MPICH's. */
    enum { MPICHS_ERRORS_RETURN = 0x54000001 };
    if (REAL(Errhandler_toint) && REAL(Errhandler_toint)(MPI_ERRORS_ABORT) == MPICHS_ERRORS_RETURN)
        return MPI_ERRORS_ABORT;
#endif
    return MPI_ERRORS_RETURN;
}

static MPI_Errhandler silence(MPI_Comm comm)
{
    MPI_Errhandler handler;
    REAL(Comm_get_errhandler)(comm, &handler);
    REAL(Comm_set_errhandler)(comm, errors_return_handler());
    return handler;
}

struct error_handlers errors_silence(void)
{
    return (struct error_handlers){silence(MPI_COMM_WORLD), silence(MPI_COMM_SELF)};
}

void errors_restore(struct error_handlers handlers)
{
    REAL(Comm_set_errhandler)(MPI_COMM_WORLD, handlers.world);
    REAL(Comm_set_errhandler)(MPI_COMM_SELF, handlers.self);
    REAL(Errhandler_free)(&handlers.world);
    REAL(Errhandler_free)(&handlers.self);
}

void errors_note_thread(const struct thread *thread)
{
    if (thread == callers.first || callers.are_several)
        return;
    pthread_mutex_lock(&callers.lock);
    if (callers.first)
        callers.are_several = true;
    else
        callers.first = thread;
    pthread_mutex_unlock(&callers.lock);
}

bool errors_exclude_threads(void)
{
    pthread_mutex_lock(&callers.lock);
    if (!callers.are_several)
        return true;
    pthread_mutex_unlock(&callers.lock);
    return false;
}

void errors_admit_threads(void)
{
    pthread_mutex_unlock(&callers.lock);
}
