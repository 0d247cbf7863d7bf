/* Warns at load time if the MPI comes ahead of us, as no call will then arrive to say so. */
#include "common/base/message.h"
#include "libmpiprof/front/lookup.h"

/* This reference makes the linker export it from a program that holds a static MPI. */
extern int PMPI_Finalize(void) __attribute__((weak));
__attribute__((used)) static int (*const static_finalize)(void) = PMPI_Finalize;

__attribute__((constructor)) static void check_link_order(void)
{
    const void *earlier = lookup_earlier("PMPI_Finalize");
    if (lookup_is_in_program(earlier))
        message_for_job("%s has its MPI linked statically, so its MPI calls are not profiled. Link "
                        "it with the shared MPI library.",
                        lookup_file_of(earlier));
    else if (earlier)
        message_for_job("%s is loaded ahead of mpiprof, which is hidden from MPI; the job runs "
                        "unprofiled. Put libmpiprof.so first, on the link line or in LD_PRELOAD.",
                        lookup_file_of(earlier));
}
