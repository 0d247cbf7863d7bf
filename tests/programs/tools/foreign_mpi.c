/* An MPI of no known family, for one process. With WITH_TWINS it has a profiling interface. */
int MPI_Init(int *argc, char ***argv);
int MPI_Comm_size(long comm, int *size);
int MPI_Finalize(void);

int MPI_Init(int *argc, char ***argv)
{
    return !argc || !argv;
}

int MPI_Comm_size(long comm, int *size)
{
    *size = comm == 1234567890123;
    return 0;
}

int MPI_Finalize(void)
{
    return 0;
}

#ifdef WITH_TWINS
int PMPI_Finalize(void) __attribute__((alias("MPI_Finalize")));
#endif
