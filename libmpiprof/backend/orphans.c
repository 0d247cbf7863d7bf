#include "libmpiprof/backend/orphans.h"

#include "libmpiprof/backend/errors.h"
#include "libmpiprof/backend/requests.h"
#include "libmpiprof/backend/wrappers.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

/* More than one for each that is added, so that the queue cannot fill with completed requests. */
enum { CHECKS_PER_ADOPTION = 3 };

/* Where they cannot be checked until the end. */
enum { MOST_UNCHECKED = 4096 };

/* Asked for the status of a receive that has failed, MPICH raises an error which the program would
 * never have seen. Open MPI raises none. */
#if defined OPEN_MPI
enum { ASKING_RAISES_ERRORS = false };
#else
enum { ASKING_RAISES_ERRORS = true };
#endif

enum occasion { AT_ADOPTION, AT_FREEING, AT_DISCONNECT, AT_END };

struct orphan {
    STAILQ_ENTRY(orphan) link;
    MPI_Request request;
    struct pending pending;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static STAILQ_HEAD(, orphan) queue = STAILQ_HEAD_INITIALIZER(queue);
static atomic_int queued;

static void put_last(struct orphan *orphan)
{
    pthread_mutex_lock(&lock);
    STAILQ_INSERT_TAIL(&queue, orphan, link);
    queued++;
    pthread_mutex_unlock(&lock);
}

static struct orphan *take_first(void)
{
    pthread_mutex_lock(&lock);
    struct orphan *orphan = STAILQ_FIRST(&queue);
    if (orphan) {
        STAILQ_REMOVE_HEAD(&queue, link);
        queued--;
    }
    pthread_mutex_unlock(&lock);
    return orphan;
}

/* Returns whether the request has ended. */
static bool check(struct orphan *orphan, bool last_chance)
{
    int done = 0;
    MPI_Status status;
    bool failed = REAL(Request_get_status)(orphan->request, &done, &status) != MPI_SUCCESS;
    if (!done && !failed && !last_chance) {
        put_last(orphan);
        return false;
    }
    if (done && !failed && this_thread)
        pending_arrived(this_thread, &orphan->pending, &status);
    REAL(Request_free)(&orphan->request);
    free(orphan);
    return done || failed;
}

static void check_oldest(enum occasion occasion)
{
    int count = occasion == AT_ADOPTION ? CHECKS_PER_ADOPTION : queued;
    bool all_ended = true;
    for (struct orphan *orphan; count-- > 0 && (orphan = take_first()) != NULL;)
        all_ended &= check(orphan, occasion >= AT_DISCONNECT);
    if (!all_ended && occasion == AT_DISCONNECT)
        source_note(
            "freed receives", SOURCE_TRUNCATED,
            "some were still pending at an MPI_Comm_disconnect, and their bytes are left out");
}

static void free_unchecked(int most_kept)
{
    for (struct orphan *orphan; queued > most_kept && (orphan = take_first()) != NULL;) {
        REAL(Request_free)(&orphan->request);
        free(orphan);
        source_note("freed receives", SOURCE_TRUNCATED,
                    "with several threads or only sessions, MPICH cannot safely be asked about "
                    "them, and the bytes of some are left out");
    }
}

/* The handlers are not ours to change under other threads, and a session has no world. */
static void check_in_silence(enum occasion occasion)
{
    int has_world = 0;
    REAL(Initialized)(&has_world);
    bool may_overlap = request_table.is_shared && occasion != AT_END;
    if (!has_world || (may_overlap && !errors_exclude_threads())) {
        free_unchecked(occasion == AT_ADOPTION ? MOST_UNCHECKED : 0);
        return;
    }
    struct error_handlers handlers = errors_silence();
    check_oldest(occasion);
    errors_restore(handlers);
    if (may_overlap)
        errors_admit_threads();
}

static void visit_queue(enum occasion occasion)
{
    if (!queued)
        return;
    int program_errno = errno;
    (ASKING_RAISES_ERRORS ? check_in_silence : check_oldest)(occasion);
    errno = program_errno;
}

void orphans_release(void)
{
    visit_queue(AT_END);
}

void rule_freeing(const struct call *call)
{
    (void)call;
    visit_queue(AT_FREEING);
}

void rule_disconnecting(const struct call *call)
{
    (void)call;
    visit_queue(AT_DISCONNECT);
}

/* A file's request must not outlast the file, so it counts as much as it asked for. */
static void count_as_posted(struct thread *thread, const struct pending *pending)
{
    const struct transfer *transfer = &pending->transfer;
    enum direction direction = transfer->channel->direction;
    struct mpi_site_record *site = call_site(thread, pending->site_key);
    if (site)
        count_bytes(site, channel_traffic(thread, transfer->channel), direction,
                    transfer->bytes[direction], true);
}

/* Returns whether the request is now ours to free. */
static bool adopt(struct thread *thread, MPI_Request request, const struct pending *pending)
{
    const struct channel *channel = pending->transfer.channel;
    if (channel && channel->kind == RECORD_MPI_FILE) {
        count_as_posted(thread, pending);
        return false;
    }
    int program_errno = errno;
    struct orphan *orphan = malloc(sizeof *orphan);
    errno = program_errno;
    if (!orphan) {
        source_note_lack_of_memory();
        return false;
    }
    *orphan = (struct orphan){.request = request, .pending = *pending};
    put_last(orphan);
    visit_queue(AT_ADOPTION);
    return true;
}

int wrap_Request_free(MPI_Request *requests)
{
    struct call call;
    if (!call_enter(&call, FUNCTION_Request_free, RETURN_ADDRESS))
        return TARGET(Request_free, call.target)(requests);
    struct pending was;
    int result = MPI_SUCCESS;
    if (requests && requests_end(HANDLE_KEY(*requests), requests_epoch(), true, &was) &&
        was.active && was.transfer.awaited && adopt(call.thread, *requests, &was))
        *requests = MPI_REQUEST_NULL;
    else
        result = TARGET(Request_free, call.target)(requests);
    call_leave(&call);
    return result;
}
