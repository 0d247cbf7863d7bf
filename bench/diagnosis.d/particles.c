/* particles COUNT: computes values, and writes them with parallel HDF5, COUNT in a call. */
#include <hdf5/openmpi/hdf5.h>
#include <stdlib.h>

#include "own_clock.h"

enum { PER_RANK = 300000, TERMS = 1500 };

static double values[PER_RANK];

__attribute__((noinline)) static void compute(void)
{
    for (int index = 0; index < PER_RANK; index++)
        for (int term = 1; term <= TERMS; term++)
            values[index] += 1.0 / (index + term);
}

__attribute__((noinline)) static void write_particles(hid_t data, int rank, hsize_t count)
{
    hid_t in_file = H5Dget_space(data), in_memory = H5Screate_simple(1, &count, NULL);
    for (hsize_t index = 0; index < PER_RANK; index += count) {
        hsize_t at = (hsize_t)rank * PER_RANK + index;
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &at, NULL, &count, NULL);
        H5Dwrite(data, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, &values[index]);
    }
    H5Sclose(in_memory);
    H5Sclose(in_file);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("particles.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hsize_t count = (hsize_t)ranks * PER_RANK;
    hid_t space = H5Screate_simple(1, &count, NULL);
    hid_t data =
        H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    TIMED(compute());
    write_particles(data, rank, strtoul(argv[1], NULL, 10));
    H5Dclose(data);
    H5Sclose(space);
    H5Fclose(file);
    H5Pclose(access);
    print_own_clock();
    MPI_Finalize();
}
