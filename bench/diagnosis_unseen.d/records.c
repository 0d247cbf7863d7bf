/* records EVERY: appends a record in each step with parallel HDF5, and flushes EVERY steps. */
#include <hdf5/openmpi/hdf5.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 1500, VALUES = 256, TERMS = 1200 };

static double values[VALUES], computed_s;

__attribute__((noinline)) static void compute(void)
{
    for (int index = 0; index < VALUES; index++)
        for (int term = 1; term <= TERMS; term++)
            values[index] += 1.0 / (index + term);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    int rank, ranks, every = (int)strtol(argv[1], NULL, 10);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("records.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hsize_t count = VALUES, total = count * STEPS * (hsize_t)ranks;
    hid_t in_file = H5Screate_simple(1, &total, NULL);
    hid_t in_memory = H5Screate_simple(1, &count, NULL);
    hid_t data =
        H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, in_file, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    for (int step = 0; step < STEPS; step++) {
        computed_s -= MPI_Wtime();
        compute();
        computed_s += MPI_Wtime();
        hsize_t at = count * (hsize_t)(step * ranks + rank);
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &at, NULL, &count, NULL);
        H5Dwrite(data, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values);
        if ((step + 1) % every == 0)
            H5Fflush(file, H5F_SCOPE_GLOBAL); /* @flush */
    }
    H5Dclose(data);
    H5Fclose(file);
    printf("computed %f s\n", computed_s);
    MPI_Finalize();
}
