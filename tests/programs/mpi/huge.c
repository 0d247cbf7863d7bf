/* One element of a 3 GiB type, and a message past 4 GiB, on 2 ranks. The buffers map one small
 * file over and over, so that they take little memory. */
#include "check.h"

#include <sys/mman.h>
#include <unistd.h>

enum { PIECE = 8 << 20, PIECES_PER_GIB = 128 };

static char *repeating_buffer(size_t pieces)
{
    int file = memfd_create("piece", 0);
    char *buffer = mmap(NULL, pieces * PIECE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(file >= 0 && ftruncate(file, PIECE) == 0 && buffer != MAP_FAILED);
    for (size_t piece = 0; piece < pieces; piece++)
        CHECK(mmap(buffer + piece * PIECE, PIECE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                   file, 0) != MAP_FAILED);
    return buffer;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    char *buffer = repeating_buffer((size_t)5 * PIECES_PER_GIB);
    MPI_Datatype gib, three_gib;
    MPI_Type_contiguous(1 << 30, MPI_BYTE, &gib);
    MPI_Type_contiguous(3, gib, &three_gib);
    MPI_Type_commit(&gib);
    MPI_Type_commit(&three_gib);
    if (world_rank() == 0) {
        /* expect 1 3221225472 0 */
        MPI_Send(buffer, 1, three_gib, 1, 0, WORLD);
        /* expect 1 5368709120 0 */
        MPI_Send(buffer, 5, gib, 1, 0, WORLD);
    } else {
        MPI_Request request;
        /* expect 1 0 3221225472 */
        MPI_Recv(buffer, 1, three_gib, 0, 0, WORLD, MPI_STATUS_IGNORE);
        /* expect 1 0 5368709120 */
        MPI_Irecv(buffer, 5, gib, 0, 0, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Type_free(&three_gib);
    MPI_Type_free(&gib);
    return MPI_Finalize();
}
