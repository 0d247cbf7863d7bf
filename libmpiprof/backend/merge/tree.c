#include "libmpiprof/backend/merge/tree.h"

#include "common/profile/wire.h"

#include <limits.h>
#include <stdlib.h>

enum { MERGE_TAG = 1 };

/* Something is always sent, since the parent waits for it. */
static void send_to_parent(const struct profile *profile, int parent, MPI_Comm comm)
{
    size_t bytes = 0;
    char *encoded = profile->out_of_memory ? NULL : profile_encode(profile, &bytes);
    int count = encoded && bytes <= INT_MAX ? (int)bytes : 0;
    REAL(Send)(encoded, count, MPI_BYTE, parent, MERGE_TAG, comm);
    free(encoded);
}

/* With no room, the message is still received, cut short, so that the child can go on. */
static void add_from_child(struct profile *profile, int child, MPI_Comm comm)
{
    MPI_Status status;
    int bytes = 0;
    if (REAL(Probe)(child, MERGE_TAG, comm, &status) == MPI_SUCCESS)
        REAL(Get_count)(&status, MPI_BYTE, &bytes);
    char *encoded = bytes > 0 ? malloc((size_t)bytes) : NULL;
    int result =
        REAL(Recv)(encoded, encoded ? bytes : 0, MPI_BYTE, child, MERGE_TAG, comm, &status);
    if (result == MPI_SUCCESS && encoded && profile_decode(profile, encoded, (size_t)bytes))
        profile_normalize(profile);
    free(encoded);
}

void tree_merge(struct profile *profile, MPI_Comm comm)
{
    int rank = 0, size = 1;
    REAL(Comm_rank)(comm, &rank);
    REAL(Comm_size)(comm, &size);
    for (long step = 1; step < size; step *= 2) {
        if (rank & step) {
            send_to_parent(profile, (int)(rank - step), comm);
            return;
        }
        if (rank + step < size)
            add_from_child(profile, (int)(rank + step), comm);
    }
}
