/* Charges the time that OpenMP threads lose. A barrier shows the effects of many causes, so each
 * cause takes its part of a team's waiting in turn, and only the rest is uneven work. */
#include "report/findings/openmp_teams.h"

/* Below these, the runtime's own time for a task or a barrier is no longer small beside it. */
#define FINE_TASK_NS 10e3
#define SMALL_STEP_NS 20e3
enum { MANY = 100 };

/* Up to this much of the time between two regions is the runtime's own, and not serial code. */
#define REOPENING_NS 1e3

/* `threads` are those of each rank that would share the saving. */
static void charge_among(struct diagnosis *diagnosis, enum finding_kind kind,
                         const struct team *team, const struct construct_row *at, double cost_ns,
                         double threads)
{
    if (cost_ns <= 0)
        return;
    struct group_key key = {at->kind, UNKNOWN,
                            place_of(diagnosis->analysis->profile, at->module, at->offset)};
    const struct route *route =
        diagnosis_keep_route(diagnosis, route_to_construct(&diagnosis->analysis->routes, at));
    diagnosis_charge(diagnosis,
                     (struct charge){kind, key, team->load, cost_ns,
                                     cost_ns / threads / team->load->ranks, team, route});
}

/* Divides `cost_ns` among the team's mutexes, or its other constructs, as they waited. */
static void charge_waits(struct diagnosis *diagnosis, const struct team *team, bool mutexes,
                         double cost_ns)
{
    double share = cost_ns / fmax(mutexes ? team->mutex_wait_ns : team->other_wait_ns, 1);
    for (size_t index = 0; index < team->count; index++) {
        const struct construct_row *row = team->rows[index];
        enum finding_kind kind = mutexes                            ? LOCK_CONTENTION
                                 : strcmp(row->kind, "single") == 0 ? SERIAL_CODE
                                                                    : OPENMP_IMBALANCE;
        if (construct_is_mutex(row) == mutexes)
            charge_among(diagnosis, kind, team, row, share * (double)row->wait_ns, team->threads);
    }
}

static bool has_fine_tasks(const struct team *team)
{
    return team->tasks >= MANY && team->task_run_ns < FINE_TASK_NS * team->tasks &&
           (double)team->region->elapsed_ns < FINE_TASK_NS * team->tasks;
}

static bool is_mostly_tasks(const struct team *team)
{
    return team->tasks > 0 && team->task_run_ns >= (double)team->region->work_ns / 2;
}

static double other_management_ns(const struct team *team)
{
    return fmax((double)team->region->management_ns - team->scheduling_ns, 0);
}

static bool has_small_steps(const struct team *team, double wait_ns)
{
    double work_ns = (double)team->region->work_ns + team->scheduling_ns;
    double management_ns = other_management_ns(team);
    return team->barriers >= MANY * team->load->ranks &&
           (work_ns < SMALL_STEP_NS * team->barriers * team->threads ||
            management_ns > fmax(wait_ns, work_ns / 4));
}

struct sampled_times {
    double ns[SAMPLE_STATE_COUNT];
};

static struct sampled_times sampled_in(const struct diagnosis *diagnosis, const struct team *team)
{
    const struct samples *samples = &diagnosis->analysis->samples.samples;
    struct sampled_times times = {{0}};
    for (size_t index = 0; index < samples->count; index++) {
        const struct sample *sample = &samples->items[index];
        if (team_has_sample(team, sample->row))
            times.ns[sample->state] += (double)sample->row->time_ns;
    }
    return times;
}

/* A runtime announces only part of its time. Samples show the rest, which the ledger has as work.
 */
static double unannounced_ns(const struct team *team, struct sampled_times sampled)
{
    return fmin(fmax((double)team->region->work_ns - sampled.ns[SAMPLE_USEFUL], 0),
                sampled.ns[SAMPLE_OPENMP_OVERHEAD] + sampled.ns[SAMPLE_PROFILER]);
}

static void charge_scheduling(struct diagnosis *diagnosis, const struct team *team)
{
    for (size_t index = 0; index < team->count; index++)
        charge_among(diagnosis, LOOP_OVERHEAD, team, team->rows[index],
                     construct_scheduling_ns(team->rows[index]), team->threads);
}

/* No runtime announces a query, and not all handing out of chunks is recognised. A team with only
 * loops has little else for the runtime to do. */
static void charge_loop_overhead(struct diagnosis *diagnosis, const struct team *team)
{
    bool has_mutex = false;
    for (size_t index = 0; index < team->count; index++)
        has_mutex |= construct_is_mutex(team->rows[index]);
    if (has_mutex || team->tasks > 0 || !team_has(team, "loop") ||
        (double)team->region->work_ns < diagnosis->least_cost_ns / (double)diagnosis->loads->count)
        return;
    struct sampled_times sampled = sampled_in(diagnosis, team);
    double ns = fmin(unannounced_ns(team, sampled),
                     sampled.ns[SAMPLE_OPENMP_OVERHEAD] - (double)team->region->management_ns);
    if (team->scheduling_ns < ns && ns >= (double)team->region->work_ns / 5)
        charge_among(diagnosis, LOOP_OVERHEAD, team, team->opener, ns, team->threads);
}

/* The time that a rank's threads stand still while one of them is in file I/O, or while it waits
 * for a device. Neither is a flaw of the team. */
struct held_up {
    double idle_ns;
    double waits_per_ns; /* in regions, for each nanosecond of that state there */
};

struct held_up_by {
    struct held_up io, offload;
};

static double in_region_ns(const struct team *team, enum thread_state state)
{
    const struct region_row *region = team->region;
    return region ? fmax((double)(state == THREAD_IO ? region->io_ns : region->offload_ns), 0) : 0;
}

/* Threads that all spend as long in the state do not hold each other up. */
static struct held_up held_up_of(const struct diagnosis *diagnosis, const struct load *load,
                                 const struct teams *teams, enum thread_state state)
{
    double most_ns = 0, sum_ns = 0, in_regions_ns = 0;
    FOR_EACH_THREAD (thread, rank_of(diagnosis, load)) {
        double ns = thread->counts ? (double)thread->time.state_ns[state] : 0;
        most_ns = fmax(most_ns, ns);
        sum_ns += ns;
    }
    for (size_t index = 0; index < teams->count; index++)
        in_regions_ns += in_region_ns(&teams->items[index], state);
    double all_ns = fmax(load->threads * most_ns - sum_ns, 0);
    double idle_ns = fmin(fmax(sum_ns - in_regions_ns, 0) * (load->threads - 1), all_ns);
    return (struct held_up){idle_ns, (all_ns - idle_ns) / fmax(in_regions_ns, 1)};
}

/* Takes both out of `left_ns`, and returns the rest. Only I/O has a finding. */
static double charge_held_up(struct diagnosis *diagnosis, const struct load *load, double left_ns,
                             double io_ns, double offload_ns)
{
    charge_wait_for_io(diagnosis, load, NULL, fmin(io_ns, left_ns));
    return fmax(left_ns - io_ns - offload_ns, 0);
}

/* The least part of the time in the team's mutexes that went to I/O: what the rest of the region's
 * work has no room for. */
static double io_share_of_mutexes(const struct team *team)
{
    double held_ns = 0;
    for (size_t index = 0; index < team->count; index++)
        held_ns += construct_is_mutex(team->rows[index]) ? (double)team->rows[index]->work_ns : 0;
    double outside_ns = fmax((double)team->region->work_ns - held_ns, 0);
    return fmin(fmax(in_region_ns(team, THREAD_IO) - outside_ns, 0) / fmax(held_ns, 1), 1);
}

/* Takes what it charges of the workers' idle time out of *idle_ns. */
static void charge_team(struct diagnosis *diagnosis, const struct team *team,
                        const struct held_up_by *held_up, double *idle_ns)
{
    const struct region_row *region = team->region;
    if (!region) {
        charge_waits(diagnosis, team, true, team->mutex_wait_ns);
        return;
    }
    const struct load *load = team->load;
    double left_ns = team->other_wait_ns;
    double idle_for_mpi_ns = fmin(
        left_ns, (double)region->mpi_ns * fmax(team->threads - load->callers, 0) / load->callers);
    facts_of(diagnosis, load)->idle_for_mpi_ns += idle_for_mpi_ns / load->ranks;
    left_ns -= idle_for_mpi_ns;

    left_ns = charge_held_up(diagnosis, load, left_ns,
                             held_up->io.waits_per_ns * in_region_ns(team, THREAD_IO),
                             held_up->offload.waits_per_ns * in_region_ns(team, THREAD_OFFLOAD));

    /* Threads that pass a mutex in turn also reach the next barrier in turn. */
    double in_turn_ns = fmin(fmax(left_ns - team->uneven_work_ns, 0), team->mutex_wait_ns);
    double queue_ns = team->mutex_wait_ns + in_turn_ns;
    if (io_share_of_mutexes(team) >= 0.5)
        charge_queue_for_io(diagnosis, load, queue_ns, queue_ns / team->threads / load->ranks);
    else
        charge_waits(diagnosis, team, true, queue_ns);
    left_ns -= in_turn_ns;

    /* In a short loop, most of that is the first and last call, which no chunk size removes. */
    bool has_short_loops = has_small_steps(team, left_ns);
    if (!has_short_loops)
        charge_scheduling(diagnosis, team);

    const struct construct_row *task = team->longest_task;
    double with_management_ns =
        left_ns + other_management_ns(team) + (has_short_loops ? team->scheduling_ns : 0);
    if (task && has_fine_tasks(team)) {
        charge_among(diagnosis, FINE_TASKS, team, task,
                     with_management_ns + unannounced_ns(team, sampled_in(diagnosis, team)),
                     team->threads);
    } else if (task && is_mostly_tasks(team)) {
        charge_among(diagnosis, FEW_TASKS, team, task, left_ns, team->threads);
    } else if (has_short_loops) {
        double between_ns =
            fmin(*idle_ns, REOPENING_NS * (double)region->count * (team->threads - 1));
        *idle_ns -= between_ns;
        charge_among(diagnosis, SMALL_REGIONS, team, team->opener,
                     with_management_ns + unannounced_ns(team, sampled_in(diagnosis, team)) +
                         between_ns,
                     team->threads);
    } else {
        charge_waits(diagnosis, team, false, left_ns);
        charge_loop_overhead(diagnosis, team);
    }
}

/* The time of the rank's threads that the team's region ran without. */
static double left_out_ns(const struct team *team)
{
    const struct region_row *region = team->region;
    if (!region || region->least_threads < 1 ||
        (double)region->least_threads >= team->load->threads)
        return 0;
    double used_ns = (double)region->work_ns + (double)region->synchronisation_ns +
                     (double)region->imbalance_ns + (double)region->limited_ns +
                     (double)region->management_ns + (double)region->mpi_ns;
    return fmax(team->load->threads * (double)region->elapsed_ns - used_ns, 0);
}

/* Divides up to `idle_ns` among one load's regions as they left threads out. Returns how much. */
static double charge_narrow_teams(struct diagnosis *diagnosis, const struct teams *teams,
                                  double idle_ns)
{
    const struct team *end = teams->items + teams->count;
    double all_ns = 0;
    for (const struct team *team = teams->items; team < end; team++)
        all_ns += left_out_ns(team);
    double share = fmin(fmax(idle_ns, 0) / fmax(all_ns, 1), 1);
    for (const struct team *team = teams->items; team < end; team++)
        charge_among(diagnosis, SERIAL_CODE, team, team->opener, share * left_out_ns(team),
                     team->load->threads);
    return share * all_ns;
}

/* Workers are idle while the first thread is outside regions, in MPI or in serial code. Any more
 * idleness is in regions that do not use them. */
static void charge_idle(struct diagnosis *diagnosis, const struct load *load,
                        const struct teams *teams, const struct held_up_by *held_up, double idle_ns,
                        double mpi_in_regions_ns)
{
    const struct openmp_thread_row *first =
        profile_find(diagnosis->analysis->profile, ROWS_OPENMP_THREADS,
                     &(struct openmp_thread_row){.rank = load->row->rank});
    double outside_ns = load->wall_ns - (first ? (double)first->in_regions_ns / load->ranks : 0);
    double mpi_outside_ns = fmax(load->mpi_ns - mpi_in_regions_ns / load->ranks, 0) / load->callers;
    double inside_ns = fmin(load->idle_ns - (load->threads - 1) * outside_ns, idle_ns);
    double narrow_ns = charge_narrow_teams(diagnosis, teams, inside_ns * load->ranks) / load->ranks;
    idle_ns -= narrow_ns;
    double idle_for_mpi_ns =
        fmin((load->idle_ns - narrow_ns) * mpi_outside_ns / fmax(outside_ns, 1), idle_ns);
    facts_of(diagnosis, load)->idle_for_mpi_ns += idle_for_mpi_ns;
    double serial_ns = charge_held_up(diagnosis, load, (idle_ns - idle_for_mpi_ns) * load->ranks,
                                      held_up->io.idle_ns, held_up->offload.idle_ns) /
                       load->ranks;
    diagnosis_charge(diagnosis, (struct charge){SERIAL_CODE, NOWHERE, load, serial_ns * load->ranks,
                                                serial_ns / load->threads, .subject = NULL});
}

void charge_openmp(struct diagnosis *diagnosis)
{
    struct teams teams = teams_gather(diagnosis);
    size_t next = 0;
    for (size_t index = 0; teams.items && index < diagnosis->loads->count; index++) {
        const struct load *load = &diagnosis->loads->items[index];
        double mpi_in_regions_ns = 0, idle_ns = load->idle_ns * load->ranks;
        struct teams own = {teams.items + next, 0};
        for (; next < teams.count && teams.items[next].load == load; next++)
            own.count++;
        struct held_up_by held_up = {held_up_of(diagnosis, load, &own, THREAD_IO),
                                     held_up_of(diagnosis, load, &own, THREAD_OFFLOAD)};
        for (const struct team *team = own.items; team < own.items + own.count; team++) {
            charge_team(diagnosis, team, &held_up, &idle_ns);
            mpi_in_regions_ns += team->region ? (double)team->region->mpi_ns : 0;
        }
        charge_idle(diagnosis, load, &own, &held_up, idle_ns / load->ranks, mpi_in_regions_ns);
    }
}
