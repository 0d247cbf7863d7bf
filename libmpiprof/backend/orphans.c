#include "libmpiprof/backend/orphans.h"

#include "libmpiprof/backend/requests.h"
#include "libmpiprof/backend/wrappers.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

/* More than one for each that is added, so that the queue cannot fill with completed requests. */
enum { CHECKS_PER_ADOPTION = 3 };

struct orphan {
    STAILQ_ENTRY(orphan) link;
    MPI_Request request;
    struct pending pending;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static STAILQ_HEAD(, orphan) queue = STAILQ_HEAD_INITIALIZER(queue);

static void put_last(struct orphan *orphan)
{
    pthread_mutex_lock(&lock);
    STAILQ_INSERT_TAIL(&queue, orphan, link);
    pthread_mutex_unlock(&lock);
}

static struct orphan *take_first(void)
{
    pthread_mutex_lock(&lock);
    struct orphan *orphan = STAILQ_FIRST(&queue);
    if (orphan)
        STAILQ_REMOVE_HEAD(&queue, link);
    pthread_mutex_unlock(&lock);
    return orphan;
}

static void check(struct orphan *orphan, bool last_chance)
{
    int done = 0;
    MPI_Status status;
    bool failed = REAL(Request_get_status)(orphan->request, &done, &status) != MPI_SUCCESS;
    if (!done && !failed && !last_chance) {
        put_last(orphan);
        return;
    }
    if (done && !failed && this_thread)
        pending_arrived(this_thread, &orphan->pending, &status);
    REAL(Request_free)(&orphan->request);
    free(orphan);
}

void orphans_release(void)
{
    for (struct orphan *orphan; (orphan = take_first()) != NULL;)
        check(orphan, true);
}

static bool adopt(MPI_Request request, const struct pending *pending)
{
    int program_errno = errno;
    struct orphan *orphan = malloc(sizeof *orphan);
    bool adopted = orphan != NULL;
    if (adopted) {
        *orphan = (struct orphan){.request = request, .pending = *pending};
        put_last(orphan);
    }
    for (int round = 0; round < CHECKS_PER_ADOPTION && (orphan = take_first()) != NULL; round++)
        check(orphan, false);
    errno = program_errno;
    return adopted;
}

int wrap_Request_free(MPI_Request *requests)
{
    struct call call;
    if (!CALL_ENTER(&call, Request_free, Request_free, CLASS_LOCAL))
        return TARGET(Request_free, call.target)(requests);
    struct pending was;
    int result = MPI_SUCCESS;
    if (requests && requests_end(HANDLE_KEY(*requests), requests_epoch(), true, &was) &&
        was.active && was.transfer.awaited && adopt(*requests, &was))
        *requests = MPI_REQUEST_NULL;
    else
        result = TARGET(Request_free, call.target)(requests);
    call_leave(&call, CLASS_LOCAL);
    return result;
}
