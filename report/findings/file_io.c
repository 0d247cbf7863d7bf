/* Time in POSIX and stdio calls, together with the waiting that it causes. */
#include "common/sources/io/rows.h"
#include "report/findings/own_waits.h"

enum { SMALL_CALL_BYTES = 4096, MANY_CALLS = 1000 };

/* Stands for the place of OpenMP threads that wait. */
static const struct group_key in_team = {NULL, UNKNOWN, {.line = UNKNOWN, .offset = UNKNOWN}};

void charge_wait_for_io(struct diagnosis *diagnosis, const struct load *load,
                        const struct group_key *mpi_site, double cost_ns)
{
    diagnosis_charge(diagnosis, (struct charge){FILE_IO, NOWHERE, load, cost_ns, 0,
                                                .subject = mpi_site ? mpi_site : &in_team});
}

/* Time with no core is charged to what took the core. */
static double io_ns(const struct diagnosis *diagnosis, const struct thread_summary *thread)
{
    (void)diagnosis;
    return thread_mean_ns(thread, thread->time.state_ns, STATE_BIT(THREAD_IO)) -
           thread_mean_ns(thread, thread->time.no_core_ns, STATE_BIT(THREAD_IO));
}

void charge_file_io(struct diagnosis *diagnosis)
{
    for (size_t index = 0; index < diagnosis->loads->count; index++)
        diagnosis_charge_whole(
            diagnosis, own_time_charge(diagnosis, FILE_IO, &diagnosis->loads->items[index], io_ns));
}

struct calls {
    const struct group_key *key;
    struct io_site_row sum;
    const char *path; /* NULL unless all were on one file */
};

static struct calls costliest_calls(const struct diagnosis *diagnosis,
                                    const struct thread_row *thread)
{
    struct groups sites =
        groups_gather(diagnosis->analysis->profile, ROWS_IO_SITES, true, diagnosis->arena);
    groups_divide(sites, COLUMN(io_site_row, rank) | COLUMN(io_site_row, thread), diagnosis->arena);
    struct calls costliest = {0};
    FOR_EACH_GROUP (site, sites)
        FOR_EACH_GROUP (part, site->parts) {
            const struct io_site_row *sum = part->sum;
            if (sum->rank == thread->rank && sum->thread == thread->thread &&
                sum->time_ns > costliest.sum.time_ns)
                costliest = (struct calls){site->key, *sum, io_site_path(sum)};
        }
    return costliest;
}

static const char *remedy_for(const struct io_site_row *calls, bool is_alone)
{
    if (text_has_word("sync flush", calls->operation, strlen(calls->operation)))
        return strcmp(calls->operation, "sync") == 0 ? "syncing less often" : "flushing less often";
    bool moves_data = text_has_word("read write", calls->operation, strlen(calls->operation));
    if (!moves_data && calls->calls >= MANY_CALLS)
        return strcmp(calls->operation, "seek") == 0 ? "reading and writing in order"
                                                     : "fewer files, or keeping them open";
    if (moves_data && calls->calls >= MANY_CALLS &&
        ((double)calls->bytes_read + (double)calls->bytes_written) / (double)calls->calls <
            SMALL_CALL_BYTES)
        return calls->buffered == 1 ? "doing it less often, or in larger binary blocks"
                                    : "fewer calls, with larger blocks";
    return is_alone ? "doing it less often, or sharing it among the ranks"
                    : "doing it less often, or on a faster file system";
}

static void say_calls(const struct diagnosis *diagnosis, const struct calls *calls, wide_int ranks,
                      struct finding *finding)
{
    struct route route = route_to_site(&diagnosis->analysis->routes, SITE_IO, calls->key,
                                       calls->sum.rank, diagnosis->arena);
    cause_is_at(finding, &route);
    place_at_cause(finding);
    SAY(finding, ", %s%s of it in %s of %s",
        calls->sum.timed_calls < calls->sum.calls ? "about " : "",
        phrase_time(calls->sum.time_ns / ranks).text,
        phrase_count_of((calls->sum.calls - calls->sum.calls_before_init) / ranks, "call").text,
        phrase_keep_start(calls->key->name, 32).text);
    if (!place_is_unknown(&route.line))
        SAY(finding, "%s from %s", route_is_nearly_all(&route) ? "" : ", above all",
            phrase_route_place(&route, false).text);
    if (calls->path && !io_path_is_folder(calls->path))
        SAY(finding, ", on %s", phrase_keep_ends(text_base_name(calls->path), 40).text);
}

static void say_waits(const struct loss *loss, struct finding *finding)
{
    const struct charge *longest = NULL;
    double waits_ns = 0;
    for (const struct charge *charge = loss->charges; charge < loss->charges + loss->count;
         charge++)
        if (charge->subject) {
            waits_ns += charge->cost_ns;
            longest = longest ? longest : charge;
        }
    if (!longest || waits_ns < loss->cost_ns / 10)
        return;
    const struct group_key *site = longest->subject;
    SAY(finding, " Others wait for that, %s in all", phrase_span(waits_ns).text);
    if (site->name)
        SAY(finding, ", above all in %s.", phrase_own_site(site, false).text);
    else
        SAY(finding, ", above all in OpenMP.");
}

void explain_file_io(const struct loss *loss, struct finding *finding)
{
    const struct job_summary *job = &loss->diagnosis->analysis->job;
    const struct thread_summary *thread = say_costliest_thread(loss->diagnosis, io_ns, finding);
    if (!thread)
        return;
    wide_int own_ns = thread->time.state_ns[THREAD_IO];
    SAY(finding, " spends %s on files", phrase_time(own_ns / thread->weight).text);
    struct calls calls = costliest_calls(loss->diagnosis, thread->row);
    if (calls.key)
        say_calls(loss->diagnosis, &calls, thread->weight, finding);
    SAY(finding, ".");
    bool is_alone = own_ns / thread->weight >= job->time.state_ns[THREAD_IO] / 4 * 3;
    if (!is_alone)
        SAY(finding, " All threads together spend %s.",
            phrase_time(job->time.state_ns[THREAD_IO]).text);
    say_waits(loss, finding);
    SAY(finding, " Try %s.",
        calls.key && calls.sum.operation ? remedy_for(&calls.sum, is_alone && job->row->ranks > 1)
                                         : "doing it less often");
}
