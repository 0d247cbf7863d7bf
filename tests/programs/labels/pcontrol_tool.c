/* A PMPI tool that prints the names of the regions that end. */
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>

int MPI_Pcontrol(const int level, ...)
{
    va_list rest;
    va_start(rest, level);
    if (level == -1)
        printf("other end %.4s\n", va_arg(rest, const char *));
    va_end(rest);
    return PMPI_Pcontrol(level);
}
