/* Charges the time in POSIX and stdio calls, the work for any I/O, and the waiting that it causes.
 */
#include "report/findings/file_io.h"

#include "report/findings/own_waits.h"

/* Stands for the place of OpenMP threads that wait. */
static const struct group_key in_team = {NULL, UNKNOWN, {.line = UNKNOWN, .offset = UNKNOWN}};

static struct thread_io_work work_of(const struct diagnosis *diagnosis,
                                     const struct thread_summary *thread)
{
    return io_work_of(&diagnosis->io_work, &diagnosis->analysis->job, thread);
}

static double posix_work_ns(const struct diagnosis *diagnosis, const struct thread_summary *thread)
{
    struct thread_io_work work = work_of(diagnosis, thread);
    return fmin(work.text_ns + work.around_ns,
                thread_mean_ns(thread, thread->time.state_ns, STATE_BIT(THREAD_USEFUL)));
}

static double mpi_io_work_ns(const struct diagnosis *diagnosis, const struct thread_summary *thread)
{
    return work_of(diagnosis, thread).around_mpi_io_ns;
}

void diagnosis_find_io_work(struct diagnosis *diagnosis)
{
    diagnosis->io_work = io_work_find(diagnosis->analysis, diagnosis->arena);
    for (size_t index = 0; index < diagnosis->loads->count; index++) {
        struct rank_facts *facts = &diagnosis->facts[index];
        double ns = facts->busiest ? posix_work_ns(diagnosis, facts->busiest) : 0;
        ns = fmin(ns, facts->own_ns[THREAD_USEFUL]);
        facts->own_ns[THREAD_USEFUL] -= ns;
        facts->own_ns[THREAD_IO] += ns;
    }
}

void charge_wait_for_io(struct diagnosis *diagnosis, const struct load *load,
                        const struct group_key *mpi_site, double cost_ns)
{
    diagnosis_charge(diagnosis, (struct charge){FILE_IO, NOWHERE, load, cost_ns, 0,
                                                .subject = mpi_site ? mpi_site : &in_team});
}

void charge_queue_for_io(struct diagnosis *diagnosis, const struct load *load, double cost_ns,
                         double saving_ns)
{
    diagnosis_charge(diagnosis, (struct charge){FILE_IO, NOWHERE, load, cost_ns, saving_ns,
                                                .subject = &in_team});
}

bool charge_is_wait_for_io(const struct charge *charge)
{
    return charge->kind == FILE_IO && charge->subject;
}

static double all_io_ns(const struct diagnosis *diagnosis, const struct thread_summary *thread)
{
    return thread_mean_ns(thread, thread->time.state_ns, STATE_BIT(THREAD_IO)) +
           posix_work_ns(diagnosis, thread);
}

double thread_io_ns(const struct diagnosis *diagnosis, const struct thread_summary *thread)
{
    return all_io_ns(diagnosis, thread) - starved_in_io_ns(thread);
}

/* The costliest charge of MPI-IO so far. Its kind is FILE_IO if there is none. */
static struct charge leading_mpi_io(const struct diagnosis *diagnosis)
{
    struct charge leading = {FILE_IO, NOWHERE, .cost_ns = 0};
    for (size_t index = 0; index < diagnosis->charge_count; index++) {
        const struct charge *charge = &diagnosis->charges[index];
        if ((charge->kind == TINY_IO || charge->kind == SLOW_IO) &&
            charge->cost_ns > leading.cost_ns)
            leading = *charge;
    }
    return leading;
}

/* How far apart the ranks are in the work that is not for I/O. */
static double spread_of_work_ns(const struct diagnosis *diagnosis)
{
    double least_ns = INFINITY, most_ns = 0;
    for (const struct rank_facts *facts = diagnosis->facts;
         facts < diagnosis->facts + diagnosis->loads->count; facts++) {
        double ns = facts->own_ns[THREAD_USEFUL] + facts->own_ns[THREAD_OFFLOAD] +
                    facts->own_ns[THREAD_BLOCKED] -
                    (facts->busiest ? mpi_io_work_ns(diagnosis, facts->busiest) : 0);
        least_ns = fmin(least_ns, ns);
        most_ns = fmax(most_ns, ns);
    }
    return most_ns - least_ns;
}

static bool is_within_io(struct diagnosis *diagnosis, const struct group_key *site)
{
    struct site_callers callers =
        callers_of_site(&diagnosis->analysis->samples.callers, SITE_MPI, site->name, &site->place,
                        UNKNOWN, diagnosis->arena);
    double ns = 0;
    for (size_t index = 0; index < callers.count; index++)
        if (io_work_is_on(&diagnosis->io_work, callers.items[index].path))
            ns += (double)callers.items[index].time_ns;
    return ns > 0.8 * (double)callers.time_ns;
}

static const struct group_key *as_own_site(const struct diagnosis *diagnosis,
                                           const struct group_key *site)
{
    struct own_site *own = arena_array(diagnosis->arena, 1, sizeof *own);
    if (!own)
        return NULL;
    *own = (struct own_site){
        *site,
        route_to_site(&diagnosis->analysis->routes, SITE_MPI, site, UNKNOWN, diagnosis->arena),
        site->name, 0};
    return &own->key;
}

static void charge_site(struct diagnosis *diagnosis, const struct waits *site, struct charge like)
{
    if (like.kind == FILE_IO)
        like.subject = as_own_site(diagnosis, site->items->site);
    like.saving_ns = 0;
    for (const struct wait *wait = site->items; wait < site->items + site->count; wait++) {
        like.load = wait->load;
        like.cost_ns = wait_thread_cost_ns(diagnosis, wait);
        diagnosis_charge(diagnosis, like);
    }
}

/* Ranks that gather their output take turns to wait, so none of them need be the busier. But the
 * first call of an output also waits for the work before it. */
void charge_waits_within_io(struct diagnosis *diagnosis)
{
    const struct analysis *analysis = diagnosis->analysis;
    struct charge like = leading_mpi_io(diagnosis);
    double posix_ns = 0, spread_ns = spread_of_work_ns(diagnosis);
    for (size_t index = 0; index < diagnosis->loads->count; index++)
        posix_ns = fmax(posix_ns, diagnosis->facts[index].own_ns[THREAD_IO]);
    double mpi_io_ns = like.load ? like.cost_ns / like.load->ranks : 0;
    if (posix_ns >= mpi_io_ns)
        like = (struct charge){FILE_IO, NOWHERE, .cost_ns = 0};
    const struct waits *all = &analysis->waits;
    for (size_t next = 0; diagnosis->io_work.threads && next < all->count;) {
        struct waits site = waits_at(all, all->items[next].site);
        double longest_ns = 0;
        for (const struct wait *wait = site.items; wait < site.items + site.count; wait++)
            longest_ns = fmax(longest_ns, load_wall_of_mpi_ns(wait->load, wait_lost_ns(wait)));
        if (!diagnosis->is_charged[next] && longest_ns > 2 * spread_ns &&
            longest_ns < 1.25 * fmax(posix_ns, mpi_io_ns) &&
            is_within_io(diagnosis, site.items->site)) {
            diagnosis->is_charged[next] = true;
            charge_site(diagnosis, &site, like);
        }
        next += site.count;
    }
}

/* Time with no core is charged to what took the core, but less I/O would end it too. */
void charge_file_io(struct diagnosis *diagnosis)
{
    struct charge mpi_io = leading_mpi_io(diagnosis);
    for (size_t index = 0; index < diagnosis->loads->count; index++) {
        const struct load *load = &diagnosis->loads->items[index];
        struct charge charge = own_time_charge(diagnosis, FILE_IO, load, thread_io_ns);
        charge.saving_ns = own_time_charge(diagnosis, FILE_IO, load, all_io_ns).saving_ns;
        diagnosis_charge_whole(diagnosis, charge);
        if (mpi_io.kind == FILE_IO)
            continue;
        charge = own_time_charge(diagnosis, mpi_io.kind, load, mpi_io_work_ns);
        charge.key = mpi_io.key;
        charge.subject = mpi_io.subject;
        charge.route = mpi_io.route;
        diagnosis_charge_whole(diagnosis, charge);
    }
    io_work_close(&diagnosis->io_work);
}
