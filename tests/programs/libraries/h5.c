/* Parallel HDF5, with a write of its own for each number. */
#include <hdf5/openmpi/hdf5.h>

enum { PER_RANK = 20000 };

__attribute__((noinline)) static void write_particles(hid_t data, int rank, int ranks)
{
    hsize_t one = 1;
    hid_t in_file = H5Dget_space(data), in_memory = H5Screate_simple(1, &one, NULL);
    for (hsize_t index = 0; index < PER_RANK; index++) {
        hsize_t at = index * (hsize_t)ranks + (hsize_t)rank;
        double value = (double)index;
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &at, NULL, &one, NULL);
        H5Dwrite(data, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, &value); /* @write */
    }
    H5Sclose(in_memory);
    H5Sclose(in_file);
}

int main(int argc, char **argv)
{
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
    write_particles(data, rank, ranks);
    H5Dclose(data);
    H5Sclose(space);
    H5Fclose(file);
    H5Pclose(access);
    MPI_Finalize();
}
