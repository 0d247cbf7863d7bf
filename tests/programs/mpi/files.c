/* MPI-IO on 2 ranks. Each call here is the only one of its function, as MPI's own must not count.
 */
#include "check.h"

static char bytes[4000];

static void write_and_read(MPI_Offset start)
{
    MPI_File file;
    MPI_Request request;
    MPI_Status status;
    MPI_File_open(WORLD, "first.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    /* expect 2 2000 0 */
    MPI_File_write_at_all(file, start, bytes, 250, MPI_INT, MPI_STATUS_IGNORE);
    /* expect 2 200 0 */
    MPI_File_iwrite_at(file, start, bytes, 100, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    /* expect 2 60 0 */
    MPI_File_write_at_all_begin(file, start, bytes, 30, MPI_BYTE);
    /* expect 2 0 0 */
    MPI_File_write_at_all_end(file, bytes, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    PMPI_Barrier(WORLD);
    /* The file ends at 2,000 bytes, so the ranks get 2,000 and 1,000. */
    /* expect 2 0 3000 */
    MPI_File_read_at(file, start, bytes, 4000, MPI_BYTE, &status);
    /* expect 2 0 80 */
    MPI_File_iread(file, bytes, 10, MPI_INT, &request);
    MPI_Waitall(1, &request, &status);
    /* expect 2 0 0 */
    MPI_File_read(file, bytes, 0, MPI_INT, &status);
    MPI_File_close(&file);
}

/* Opened and closed unseen, as by a library that calls PMPI, and likely with the same handle. */
static void write_unseen_file(void)
{
    MPI_File file;
    PMPI_File_open(WORLD, "second.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    /* expect 2 10 0 */
    MPI_File_write_all(file, bytes, 5, MPI_BYTE, MPI_STATUS_IGNORE);
    PMPI_File_close(&file);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    write_and_read((MPI_Offset)1000 * world_rank());
    write_unseen_file();
    return MPI_Finalize();
}
