#include "libmpiprof/backend/errors.h"

static MPI_Errhandler silence(MPI_Comm comm)
{
    MPI_Errhandler handler;
    REAL(Comm_get_errhandler)(comm, &handler);
    REAL(Comm_set_errhandler)(comm, MPI_ERRORS_RETURN);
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
