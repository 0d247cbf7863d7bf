#include "libmpiprof/backend/merge/clocks.h"

#include "common/base/clock.h"
#include "common/base/hash.h"
#include "common/base/process_identity.h"
#include "common/base/surroundings.h"
#include "common/sources/timeline/recorder.h"
#include "libmpiprof/backend/merge/backoff.h"
#include "libmpiprof/backend/merge/members.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { ROUND_TRIPS = 8, LONGEST_WAIT_S = 600 };

/* An answer from another host takes less. After that, the other rank may need this one's core. */
enum { SPIN_NS = 100000 };

/* All on the monotonic clock, as signed numbers: an offset may exceed a clock's reading. */
static struct {
    uint64_t identity; /* of the clock; 0 if it is unknown */
    int64_t start_ns;
    int64_t zero_ns; /* 0 until it is set */
} own;

/* A child asks for the time until it is done, and its parent then owes it the zero. */
struct message {
    enum { ASKS, TELLS, IS_DONE, HAS_ZERO, HAS_NO_ZERO } kind;
    uint64_t identity; /* of the sender's clock; with the zero, of the first rank's */
    /* By the parent's clock: the time, the earliest start below it, or the zero. */
    int64_t ns;
    int64_t first_ranks_ns; /* the zero by that rank's clock */
    uint64_t uncertainty_ns;
};

struct node {
    MPI_Comm comm;
    int rank, size;
    long child_steps;  /* its children are `rank` plus each power of two below this */
    int64_t offset_ns; /* the parent's clock less its own */
    uint64_t uncertainty_ns;
    int64_t earliest_ns;
    bool has_failed;
};

static int64_t now_ns(void)
{
    return (int64_t)clock_read_ns(CLOCK_MONOTONIC);
}

/* A container may have a monotonic clock of its own. */
static uint64_t identify_clock(void)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    struct process_identity process = process_identity_own();
    struct stat time_namespace = {0};
    stat("/proc/self/ns/time", &time_namespace);
    surroundings_restore(&saved);
    uint64_t boot = hash_bytes(process.boot, strlen(process.boot));
    return process.boot[0] ? hash_add(boot, time_namespace.st_ino) | 1 : 0;
}

static void send(const struct node *node, long to, struct message message)
{
    REAL(Send)(&message, sizeof message, MPI_BYTE, (int)to, MEMBERS_TAG, node->comm);
}

/* A failure reads as HAS_NO_ZERO. */
static struct message receive(const struct node *node, long from)
{
    struct message message = {.kind = HAS_NO_ZERO};
    MPI_Request request;
    if (REAL(Irecv)(&message, sizeof message, MPI_BYTE, (int)from, MEMBERS_TAG, node->comm,
                    &request) != MPI_SUCCESS)
        return message;
    int is_done = 0;
    for (int64_t end_ns = now_ns() + SPIN_NS; !is_done && now_ns() < end_ns;)
        if (REAL(Test)(&request, &is_done, MPI_STATUS_IGNORE) != MPI_SUCCESS)
            return message;
    if (!is_done && !wait_with_backoff(&request, (uint64_t)LONGEST_WAIT_S * NS_PER_S)) {
        REAL(Cancel)(&request);
        REAL(Wait)(&request, MPI_STATUS_IGNORE);
    }
    return message;
}

static void serve_child(struct node *node, long child)
{
    struct message message;
    while ((message = receive(node, child)).kind == ASKS)
        send(node, child, (struct message){TELLS, own.identity, .ns = now_ns()});
    if (message.kind == IS_DONE && message.ns < node->earliest_ns)
        node->earliest_ns = message.ns;
}

static void ask_parent(struct node *node, long parent)
{
    node->uncertainty_ns = UINT64_MAX;
    for (int trip = 0; trip < ROUND_TRIPS && node->uncertainty_ns && !node->has_failed; trip++) {
        int64_t sent_ns = now_ns();
        send(node, parent, (struct message){.kind = ASKS});
        struct message answer = receive(node, parent);
        int64_t half_ns = (now_ns() - sent_ns) / 2 + 1, offset_ns = answer.ns - sent_ns - half_ns;
        node->has_failed = answer.kind != TELLS;
        if (own.identity && answer.identity == own.identity && llabs(offset_ns) <= half_ns)
            offset_ns = half_ns = 0;
        if ((uint64_t)half_ns < node->uncertainty_ns) {
            node->offset_ns = offset_ns;
            node->uncertainty_ns = (uint64_t)half_ns;
        }
    }
    send(node, parent,
         (struct message){node->has_failed ? HAS_NO_ZERO : IS_DONE,
                          .ns = node->earliest_ns + node->offset_ns});
}

static struct message take_zero(const struct node *node, long parent)
{
    struct message zero = receive(node, parent);
    if (node->has_failed || zero.kind != HAS_ZERO)
        return (struct message){.kind = HAS_NO_ZERO};
    zero.ns -= node->offset_ns;
    zero.uncertainty_ns += node->uncertainty_ns;
    /* The way from the first rank may have led through other hosts. */
    if (own.identity && zero.identity == own.identity &&
        (uint64_t)llabs(zero.ns - zero.first_ranks_ns) <= zero.uncertainty_ns) {
        zero.ns = zero.first_ranks_ns;
        zero.uncertainty_ns = 0;
    }
    return zero;
}

static struct message choose_zero(const struct node *node)
{
    int64_t zero_ns = own.zero_ns ? own.zero_ns : own.start_ns ? node->earliest_ns : now_ns();
    return (struct message){HAS_ZERO, own.identity, zero_ns, zero_ns, 0};
}

static struct message find_zero(MPI_Comm comm)
{
    struct node node = {.comm = comm, .size = 1, .child_steps = 1, .earliest_ns = own.start_ns};
    REAL(Comm_rank)(comm, &node.rank);
    REAL(Comm_size)(comm, &node.size);
    own.identity = identify_clock();
    for (; node.child_steps < node.size && !(node.rank & node.child_steps); node.child_steps *= 2)
        if (node.rank + node.child_steps < node.size)
            serve_child(&node, node.rank + node.child_steps);
    long parent = node.rank - node.child_steps;
    if (node.rank > 0)
        ask_parent(&node, parent);
    struct message zero = node.rank > 0 ? take_zero(&node, parent) : choose_zero(&node);
    for (long step = node.child_steps / 2; step > 0; step /= 2)
        if (node.rank + step < node.size)
            send(&node, node.rank + step, zero);
    return zero;
}

void clocks_align_at_start(MPI_Comm comm)
{
    struct message zero = find_zero(comm);
    if (zero.kind != HAS_ZERO)
        return;
    own.zero_ns = zero.ns;
    timeline_set_zero(zero.ns, zero.uncertainty_ns);
}

void clocks_note_start(void)
{
    own.start_ns = now_ns();
}

void clocks_align_at_end(MPI_Comm comm)
{
    struct message zero = find_zero(comm);
    if (zero.kind == HAS_ZERO)
        timeline_confirm_zero(zero.ns, zero.uncertainty_ns);
}
