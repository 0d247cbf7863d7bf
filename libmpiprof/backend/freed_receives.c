#include "libmpiprof/backend/freed_receives.h"

#include "libmpiprof/backend/counting.h"
#include "libmpiprof/backend/errors.h"
#include "libmpiprof/backend/trace/operations.h"
#include "libmpiprof/backend/wrappers.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

/* More than one for each that is added, so that the queue cannot fill with completed requests. */
enum { CHECKS_PER_ADOPTION = 3 };

/* How many are kept where they cannot be checked until the end. */
enum { MOST_UNCHECKED = 4096 };

/* Asked for the status of a receive that has failed, MPICH raises an error which the program would
 * never have seen. Open MPI raises none. */
#if defined OPEN_MPI
enum { ASKING_RAISES_ERRORS = false };
#else
enum { ASKING_RAISES_ERRORS = true };
#endif

enum occasion { AT_ADOPTION, AT_FREEING, AT_DISCONNECT, AT_END };

struct freed_receive {
    STAILQ_ENTRY(freed_receive) link;
    MPI_Request request;
    struct pending pending;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static STAILQ_HEAD(, freed_receive) queue = STAILQ_HEAD_INITIALIZER(queue);
static atomic_int queued;

static void put_last(struct freed_receive *receive)
{
    pthread_mutex_lock(&lock);
    STAILQ_INSERT_TAIL(&queue, receive, link);
    queued++;
    pthread_mutex_unlock(&lock);
}

static struct freed_receive *take_first(void)
{
    pthread_mutex_lock(&lock);
    struct freed_receive *receive = STAILQ_FIRST(&queue);
    if (receive) {
        STAILQ_REMOVE_HEAD(&queue, link);
        queued--;
    }
    pthread_mutex_unlock(&lock);
    return receive;
}

/* Returns whether the request has ended. */
static bool check(struct freed_receive *receive, bool last_chance)
{
    int done = 0;
    MPI_Status status;
    bool failed = REAL(Request_get_status)(receive->request, &done, &status) != MPI_SUCCESS;
    if (!done && !failed && !last_chance) {
        put_last(receive);
        return false;
    }
    if (done && !failed && this_thread)
        pending_arrived(this_thread, &receive->pending, &status);
    REAL(Request_free)(&receive->request);
    free(receive);
    return done || failed;
}

static void check_oldest(enum occasion occasion)
{
    int count = occasion == AT_ADOPTION ? CHECKS_PER_ADOPTION : queued;
    bool all_ended = true;
    for (struct freed_receive *receive; count-- > 0 && (receive = take_first()) != NULL;)
        all_ended &= check(receive, occasion >= AT_DISCONNECT);
    if (!all_ended && occasion == AT_DISCONNECT)
        source_note(
            "freed receives", SOURCE_TRUNCATED,
            "some were still pending at an MPI_Comm_disconnect, and their bytes are left out");
}

static void free_unchecked(int most_kept)
{
    for (struct freed_receive *receive; queued > most_kept && (receive = take_first()) != NULL;) {
        REAL(Request_free)(&receive->request);
        free(receive);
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

void freed_receives_release(void)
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
    enum direction direction = transfer->traffic_key->direction;
    struct mpi_site_record *site = call_site(thread, pending->site_key);
    if (site)
        count_bytes(site, traffic_of(thread, transfer->traffic_key), direction,
                    transfer->bytes[direction], true);
}

/* Returns whether the request is now ours to free. */
static bool adopt(struct thread *thread, MPI_Request request, const struct pending *pending)
{
    const struct traffic_key *traffic_key = pending->transfer.traffic_key;
    if (traffic_key && traffic_key->kind == RECORD_MPI_FILE) {
        count_as_posted(thread, pending);
        return false;
    }
    int program_errno = errno;
    struct freed_receive *receive = malloc(sizeof *receive);
    errno = program_errno;
    if (!receive) {
        source_note_lack_of_memory();
        return false;
    }
    *receive = (struct freed_receive){.request = request, .pending = *pending};
    put_last(receive);
    visit_queue(AT_ADOPTION);
    return true;
}

int wrap_Request_free(MPI_Request *requests)
{
    struct call call;
    if (!call_enter(&call, FUNCTION_Request_free, RETURN_ADDRESS))
        return FORWARD(Request_free);
    if (call.tracer)
        traced_take_request(&call, requests ? *requests : MPI_REQUEST_NULL);
    struct pending was;
    int result = MPI_SUCCESS;
    if (requests && requests_end(HANDLE_KEY(*requests), requests_epoch(), true, &was) &&
        was.active && was.transfer.awaited && adopt(call.thread, *requests, &was))
        *requests = MPI_REQUEST_NULL;
    else
        result = FORWARD(Request_free);
    call_leave(&call);
    if (call.tracer)
        traced_freed(&call);
    return result;
}
