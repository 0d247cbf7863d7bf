#include "libmpiprof/backend/merge/tree.h"

#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "common/profile/wire.h"

#include <limits.h>
#include <stdlib.h>

enum { MERGE_TAG = 1 };

/* Something is always sent, since the neighbour waits for it. */
static void send_profile(void *part, int to, MPI_Comm comm)
{
    const struct profile *profile = part;
    size_t bytes = 0;
    char *encoded = profile->out_of_memory ? NULL : profile_encode(profile, &bytes);
    int count = encoded && bytes <= INT_MAX ? (int)bytes : 0;
    REAL(Send)(encoded, count, MPI_BYTE, to, MERGE_TAG, comm);
    free(encoded);
}

/* With no room, the message is still received, cut short, so that its sender can go on. */
static bool receive_profile(struct profile *profile, int from, MPI_Comm comm)
{
    MPI_Status status;
    int bytes = 0;
    if (REAL(Probe)(from, MERGE_TAG, comm, &status) == MPI_SUCCESS)
        REAL(Get_count)(&status, MPI_BYTE, &bytes);
    char *encoded = bytes > 0 ? malloc((size_t)bytes) : NULL;
    int result = REAL(Recv)(encoded, encoded ? bytes : 0, MPI_BYTE, from, MERGE_TAG, comm, &status);
    bool received =
        result == MPI_SUCCESS && encoded && profile_decode(profile, encoded, (size_t)bytes);
    free(encoded);
    if (received)
        profile_normalize(profile);
    return received;
}

static void add_profile(void *part, int child, MPI_Comm comm)
{
    receive_profile(part, child, comm);
    profile_cap_names(part);
}

static void send_outliers(void *part, int parent, MPI_Comm comm)
{
    REAL(Send)(part, sizeof(struct outliers), MPI_BYTE, parent, MERGE_TAG, comm);
}

static void add_outliers(void *part, int child, MPI_Comm comm)
{
    struct outliers theirs = {0};
    MPI_Status status;
    if (REAL(Recv)(&theirs, sizeof theirs, MPI_BYTE, child, MERGE_TAG, comm, &status) ==
        MPI_SUCCESS)
        outliers_merge(part, &theirs);
}

typedef void exchange_function(void *part, int neighbour, MPI_Comm comm);

static void climb(void *part, exchange_function *add, exchange_function *send, MPI_Comm comm)
{
    int rank = 0, size = 1;
    REAL(Comm_rank)(comm, &rank);
    REAL(Comm_size)(comm, &size);
    for (long step = 1; step < size; step *= 2) {
        if (rank & step) {
            send(part, (int)(rank - step), comm);
            return;
        }
        if (rank + step < size)
            add(part, (int)(rank + step), comm);
    }
}

void tree_merge_outliers(struct outliers *outliers, MPI_Comm comm)
{
    climb(outliers, add_outliers, send_outliers, comm);
}

void tree_merge(struct profile *profile, MPI_Comm comm)
{
    climb(profile, add_profile, send_profile, comm);
}

static void descend(void *part, exchange_function *receive, exchange_function *send, MPI_Comm comm)
{
    int rank = 0, size = 1;
    REAL(Comm_rank)(comm, &rank);
    REAL(Comm_size)(comm, &size);
    long step = 1;
    while (step < size && !(rank & step))
        step *= 2;
    if (rank > 0)
        receive(part, (int)(rank - step), comm);
    for (step /= 2; step > 0; step /= 2)
        if (rank + step < size)
            send(part, (int)(rank + step), comm);
}

static void take_profile(void *part, int parent, MPI_Comm comm)
{
    struct profile *profile = part;
    if (!receive_profile(profile, parent, comm))
        profile->out_of_memory = true;
}

void tree_broadcast(struct profile *profile, MPI_Comm comm)
{
    descend(profile, take_profile, send_profile, comm);
}

static void send_listed(void *part, int child, MPI_Comm comm)
{
    REAL(Send)(part, sizeof(struct listed_ranks), MPI_BYTE, child, MERGE_TAG, comm);
}

static void take_listed(void *part, int parent, MPI_Comm comm)
{
    MPI_Status status;
    REAL(Recv)(part, sizeof(struct listed_ranks), MPI_BYTE, parent, MERGE_TAG, comm, &status);
}

/* A line may have several addresses, and a rank's time there can be summed only before folding. */
static void share_locations(struct profile *located, const struct profile *profile,
                            void (*locate)(struct profile *), MPI_Comm comm)
{
    int rank = 0;
    REAL(Comm_rank)(comm, &rank);
    struct profile places;
    profile_init(&places);
    profile_add_places(&places, profile);
    tree_merge(&places, comm);
    if (rank == 0) {
        locate(&places);
        profile_add_all(located, ROWS_LOCATIONS, &places);
        profile_normalize(located);
    }
    profile_release(&places);
    tree_broadcast(located, comm);
}

void tree_merge_job(struct profile *profile, uint64_t detail_ranks,
                    void (*locate)(struct profile *), MPI_Comm comm)
{
    struct outliers outliers = {0};
    outliers_add(&outliers, profile);
    tree_merge_outliers(&outliers, comm);
    struct listed_ranks listed = outliers_list(&outliers, detail_ranks);
    descend(&listed, take_listed, send_listed, comm);
    if (listed.count > 0) {
        struct profile located;
        profile_init(&located);
        share_locations(&located, profile, locate, comm);
        /* Extremes by other places than the rest of the job's would be false. */
        profile->out_of_memory |= located.out_of_memory;
        profile_fold_unlisted(profile, &listed, &located);
        profile_release(&located);
    }
    tree_merge(profile, comm);
}
