/* What the rules of the findings share. They work in two steps. First each piece of lost time is
 * charged, once, to a kind and a place. Then each loss that is large enough is explained. */
#ifndef MPIPROF_REPORT_FINDINGS_DIAGNOSIS_H
#define MPIPROF_REPORT_FINDINGS_DIAGNOSIS_H

#include "common/base/text.h"
#include "report/analysis/analysis.h"
#include "report/analysis/own_code.h"
#include "report/base/figures.h"
#include "report/base/phrases.h"
#include "report/findings/io_work.h"
#include "report/findings/wording.h"

#include <math.h>

enum finding_kind {
    LATE_SENDER,
    LATE_RECEIVER,
    COLLECTIVE_IMBALANCE,
    RANK_IMBALANCE,
    TINY_MESSAGES,
    LARGE_TRANSFERS,
    PICKLING,
    BUSY_POLLING,
    POLLING_NAPS,
    TINY_IO,
    SLOW_IO,
    FILE_IO,
    BLOCKED,
    SERIAL_CODE,
    OPENMP_IMBALANCE,
    SMALL_REGIONS,
    LOOP_OVERHEAD,
    SLOW_WAKEUPS,
    LOCK_CONTENTION,
    LIBRARY_LOCK,
    FINE_TASKS,
    FEW_TASKS,
    IDLE_DURING_MPI,
    SHARED_CORES,
    OVERSUBSCRIPTION,
    BUSY_HOST,
    SLOW_HOST,
    NUMA_SPREAD,
    SLOW_STARTUP,
    SLOW_SHUTDOWN,
    SLOWDOWN,
    FINDING_KIND_COUNT
};

static inline bool kind_is_delay(enum finding_kind kind)
{
    return kind <= RANK_IMBALANCE;
}

#define NARROW_TEAM_TITLE "A parallel region leaves threads out"

/* A piece of one rank's lost time. */
struct charge {
    enum finding_kind kind;
    struct group_key key; /* the call or construct, or NOWHERE */
    const struct load *load;
    double cost_ns;            /* thread time, over all of the load's ranks */
    double saving_ns;          /* the wall time that one of them would save */
    const void *subject;       /* for the rule's explanation */
    const struct route *route; /* to the key's place; NULL for NOWHERE */
};

#define NOWHERE ((struct group_key){NULL, UNKNOWN, UNKNOWN_PLACE})

static inline struct source_place charge_place(const struct charge *charge)
{
    return charge->route ? route_place(charge->route) : charge->key.place;
}

/* All the lost time of one kind at one line of the user's. */
struct loss {
    const struct diagnosis *diagnosis;
    const struct charge *charges;
    size_t count;
    const struct charge *largest; /* for each rank that it stands for */
    double cost_ns;
};

/* What the rules have learnt of a rank, beside its load. */
struct rank_facts {
    double cpu_sharing_share; /* of its waits: already charged to the cores that it shares */
    double host_share;        /* of its MPI waits: already charged to a slow host */
    bool is_starved;          /* most of its waits are for threads that were seen to have no core */
    double threads_per_cpu;   /* on its host, where time with no core was not measured; or 0 */
    double stretch;           /* the wall time that a second of CPU time takes; 0 if unknown */
    const struct thread_summary *busiest;      /* by own time; NULL if no thread counts */
    double own_ns[TIME_STATE_COUNT];           /* of that thread */
    const struct thread_summary *late_sleeper; /* that a finding names as its cause, or NULL */
    double late_sleep_ns;
    const struct thread_summary *most_awake[2]; /* but for OpenMP workers; either may be NULL */
    double idle_for_mpi_ns; /* that its other threads stood still for its MPI calls */
    /* The busiest rank that it waits for, directly or through others, and the next on the way. */
    const struct load *root, *next;
};

struct diagnosis {
    const struct analysis *analysis;
    const struct loads *loads;
    struct rank_facts *facts; /* one for each load */
    bool *is_charged; /* for each site's first wait: whether the site's waiting has been charged */
    struct waits own_waits; /* the others; see own_waits.h */
    struct io_work io_work;
    struct charge *charges;
    size_t charge_count;
    double least_cost_ns;
    double unexplained_ns[TIME_STATE_COUNT]; /* that no finding has, of each state */
    double typical_busy_ns;                  /* the lower median over ranks */
    struct arena *arena;
};

static inline struct rank_facts *facts_of(const struct diagnosis *diagnosis,
                                          const struct load *load)
{
    return &diagnosis->facts[load - diagnosis->loads->items];
}

static inline const struct rank_summary *rank_of(const struct diagnosis *diagnosis,
                                                 const struct load *load)
{
    return &diagnosis->analysis->job.ranks[load - diagnosis->loads->items];
}

/* Over the threads of a job or a rank. Declares `const struct thread_summary *each`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared
#define FOR_EACH_THREAD(each, owner)                                                               \
    for (const struct thread_summary *each = (owner)->by_thread;                                   \
         each < (owner)->by_thread + (owner)->thread_count; each++)
// NOLINTEND(bugprone-macro-parentheses)

/* Some states of one of the thread's arrays, for each of the threads that it stands for. */
static inline double thread_mean_ns(const struct thread_summary *thread, const wide_int *ns,
                                    state_set states)
{
    return (double)states_sum_ns(ns, states) / (double)thread->weight;
}

/* Sets `busiest` and `own_ns` in the facts of every rank. */
void diagnosis_find_busiest(struct diagnosis *diagnosis);

/* Sets `io_work`, and counts that as I/O in `own_ns`. charge_file_io() must follow. */
void diagnosis_find_io_work(struct diagnosis *diagnosis);

/* The least CPU time that can explain much of a rank's delay. */
static inline double least_cpu_ns_for(const struct diagnosis *diagnosis, const struct load *load,
                                      double delay_ns)
{
    return delay_ns / 5 / fmax(facts_of(diagnosis, load)->stretch, 1);
}

/* Leaves out the share that is already charged to shared CPUs. */
void diagnosis_charge(struct diagnosis *diagnosis, struct charge charge);

/* For time that is no wait, and so has no such share. */
void diagnosis_charge_whole(struct diagnosis *diagnosis, struct charge charge);

/* The part of a thread's own time that a rule takes as lost, for each thread that it stands for. */
typedef double lost_time(const struct diagnosis *diagnosis, const struct thread_summary *thread);

/* That time of all the rank's threads. It saves as much as it shortens the busiest of them. */
struct charge own_time_charge(const struct diagnosis *diagnosis, enum finding_kind kind,
                              const struct load *load, lost_time *lost_ns);

/* Puts waiting with the file I/O that causes it. The site is one of `own_waits`, or NULL for a
 * wait in OpenMP. */
void charge_wait_for_io(struct diagnosis *diagnosis, const struct load *load,
                        const struct group_key *mpi_site, double cost_ns);

/* The same for waiting at a mutex that is held for I/O. The fix saves `saving_ns` more for it. */
void charge_queue_for_io(struct diagnosis *diagnosis, const struct load *load, double cost_ns,
                         double saving_ns);

/* The threads that stand still while one waits in MPI lose that time too. */
double wait_thread_cost_ns(const struct diagnosis *diagnosis, const struct wait *wait);

/* The lower median of the ranks' busy time, without those on one host unless that is NULL. */
double median_busy_ns(const struct diagnosis *diagnosis, const char *but_host);

/* Unknown for the folded ranks, of which none can be named. */
int64_t load_rank(const struct load *load);

struct phrase phrase_span(double ns);

/* A copy that lasts as long as the findings. NULL when out of memory. */
const struct route *diagnosis_keep_route(const struct diagnosis *diagnosis, struct route route);

/* These set the cause's place, entry and caller. The entry may be NULL. */
void cause_is_at(struct finding *finding, const struct route *route);
void cause_is_in(struct finding *finding, const struct code_line *line,
                 const struct code_function *entry);

/* For a finding whose time is lost where its cause is. */
void place_at_cause(struct finding *finding);

/* For a loss that is this part of the whole. */
const char *severity_of_share(double share);
const char *severity_of(const struct diagnosis *diagnosis, double cost_ns);

/* The steps that charge, in the order that they run, after those in cpu_sharing.h. */
void charge_numa_spread(struct diagnosis *diagnosis);
void charge_slow_host(struct diagnosis *diagnosis);
void charge_openmp(struct diagnosis *diagnosis);
void charge_mpi_overheads(struct diagnosis *diagnosis);
void charge_mpi_io(struct diagnosis *diagnosis);
void charge_pickling(struct diagnosis *diagnosis);
void charge_library_locks(struct diagnosis *diagnosis);
void charge_waits_within_io(struct diagnosis *diagnosis);
void charge_mpi_waits(struct diagnosis *diagnosis);
void charge_file_io(struct diagnosis *diagnosis);
/* After the others' losses have been explained. */
void charge_blocked(struct diagnosis *diagnosis);
void charge_outside_run(struct diagnosis *diagnosis);
/* Last, as it leaves them their cost. */
void charge_slowdown(struct diagnosis *diagnosis, const struct finding *others, size_t count);

/* Says what happens and what to try, and sets the cause. The finding comes with its place, and
 * with the gain that the charges' savings give. A rule may set better ones. */
typedef void explanation(const struct loss *loss, struct finding *finding);
explanation explain_delay, explain_tiny_messages, explain_busy_polling, explain_tiny_io,
    explain_slow_io, explain_file_io, explain_blocked, explain_serial_code,
    explain_openmp_imbalance, explain_small_regions, explain_lock_contention, explain_fine_tasks,
    explain_few_tasks, explain_idle_during_mpi, explain_shared_cores, explain_oversubscription,
    explain_busy_host, explain_slow_host, explain_numa_spread;
explanation explain_slow_startup, explain_slow_shutdown, explain_slowdown, explain_loop_overhead,
    explain_slow_wakeups, explain_large_transfers, explain_pickling, explain_library_lock,
    explain_polling_naps;

#endif
