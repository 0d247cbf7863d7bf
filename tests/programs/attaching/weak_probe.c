/* Says which of some functions it finds through weak symbols. */
#include <stdio.h>

#define PROBE(name)                                                                                \
    do {                                                                                           \
        extern int name(void) __attribute__((weak));                                               \
        static int (*volatile in_data)(void) = name;                                               \
        printf("%s %d %d\n", #name, (name) != NULL, in_data != NULL);                              \
    } while (0)

int main(void)
{
    PROBE(MPI_Initialized);
    PROBE(MPI_Isendrecv);
    PROBE(PMPI_Send_c);
    PROBE(mpi_init_);
    PROBE(GOMP_parallel);
    PROBE(omp_set_lock);
    return 0;
}
