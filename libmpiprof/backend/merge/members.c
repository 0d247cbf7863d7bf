#include "libmpiprof/backend/merge/members.h"

#include "common/base/clock.h"
#include "libmpiprof/backend/merge/backoff.h"

#include <stdlib.h>

/* All ranks leave MPI_Init together, so only a store that misleads them makes one wait so long. */
enum { LONGEST_WAIT_S = 600 };

enum { NO_RANK = -1, MOST_CHILDREN = 31 };

struct node {
    MPI_Comm world;
    int parent;
    int child_count;
    int children[MOST_CHILDREN]; /* in order of rank */
    int counts[MOST_CHILDREN];   /* of the ranks that each stands for */
};

static int first_profiled(bool (*is_profiled)(int), long begin, long end)
{
    for (long rank = begin; rank < end; rank++)
        if (is_profiled((int)rank))
            return (int)rank;
    return NO_RANK;
}

static void find_neighbours(struct node *node, bool (*is_profiled)(int), int rank, int size)
{
    node->parent = NO_RANK;
    for (long step = 1; step < size && node->parent == NO_RANK; step *= 2) {
        long other = (rank ^ step) & -step;
        int first = first_profiled(is_profiled, other, other + step < size ? other + step : size);
        if (other < rank)
            node->parent = first;
        else if (first != NO_RANK)
            node->children[node->child_count++] = first;
    }
}

static void send(const struct node *node, int to, const int *values, int count)
{
    REAL(Send)(values, count, MPI_INT, to, MEMBERS_TAG, node->world);
}

static bool receive(const struct node *node, int from, int *values, int count)
{
    MPI_Request request;
    if (REAL(Irecv)(values, count, MPI_INT, from, MEMBERS_TAG, node->world, &request) !=
        MPI_SUCCESS)
        return false;
    if (wait_with_backoff(&request, (uint64_t)LONGEST_WAIT_S * NS_PER_S))
        return true;
    REAL(Cancel)(&request);
    REAL(Wait)(&request, MPI_STATUS_IGNORE);
    return false;
}

/* A count of 0 is a failure, and makes the total 0. */
static int count_members(struct node *node, bool has_failed)
{
    int count = 1;
    for (int child = 0; child < node->child_count; child++) {
        if (!receive(node, node->children[child], &node->counts[child], 1) || !node->counts[child])
            has_failed = true;
        count += node->counts[child];
    }
    if (has_failed)
        count = 0;
    if (node->parent != NO_RANK) {
        send(node, node->parent, &count, 1);
        if (!receive(node, node->parent, &count, 1))
            count = 0;
    }
    for (int child = node->child_count; child-- > 0;)
        send(node, node->children[child], &count, 1);
    return count;
}

static bool list_members(const struct node *node, int rank, int *members, int total)
{
    bool complete = true;
    int count = 1;
    members[0] = rank;
    for (int child = 0; child < node->child_count; child++) {
        complete &= receive(node, node->children[child], members + count, node->counts[child]);
        count += node->counts[child];
    }
    if (node->parent != NO_RANK) {
        send(node, node->parent, members, complete ? count : 0);
        members[total - 1] = NO_RANK;
        complete = receive(node, node->parent, members, total) && members[total - 1] != NO_RANK;
    }
    for (int child = node->child_count; child-- > 0;)
        send(node, node->children[child], members, complete ? total : 0);
    return complete;
}

int members_find(bool (*is_profiled)(int rank), MPI_Comm world, int **members)
{
    int rank = 0, size = 1;
    REAL(Comm_rank)(world, &rank);
    REAL(Comm_size)(world, &size);
    struct node node = {.world = world};
    find_neighbours(&node, is_profiled, rank, size);

    /* Taken first, so that all hear of a failure. It is touched only if some rank is missing. */
    int *list = malloc((size_t)size * sizeof *list);
    int count = count_members(&node, !list);
    bool is_partial = list && count > 0 && count < size;
    if (is_partial && list_members(&node, rank, list, count)) {
        *members = list;
        return count;
    }
    free(list);
    *members = NULL;
    return is_partial ? 0 : count;
}
