/* Writes some tables through HDF5, and reads them back. */
#include <hdf5/serial/hdf5.h>

static double values[20000];

int main(void)
{
    static const char *const names[] = {"x", "y", "z"};
    hid_t file = H5Fcreate("data-hdf5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(1, &(hsize_t){sizeof values / sizeof *values}, NULL);
    int failed = 0;
    for (int index = 0; index < 3; index++) {
        hid_t table = H5Dcreate2(file, names[index], H5T_NATIVE_DOUBLE, space, H5P_DEFAULT,
                                 H5P_DEFAULT, H5P_DEFAULT);
        failed |= H5Dwrite(table, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0;
        H5Dclose(table);
    }
    H5Fclose(file);
    file = H5Fopen("data-hdf5", H5F_ACC_RDONLY, H5P_DEFAULT);
    for (int index = 0; index < 3; index++) {
        hid_t table = H5Dopen2(file, names[index], H5P_DEFAULT);
        failed |= H5Dread(table, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0;
        H5Dclose(table);
    }
    return failed || H5Fclose(file) < 0;
}
