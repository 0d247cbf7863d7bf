/* What the rules of the findings share. They work in two steps. First each piece of lost time is
 * charged, once, to a kind and a place. Then each loss that is large enough is explained. */
#ifndef MPIPROF_REPORT_FINDINGS_DIAGNOSIS_H
#define MPIPROF_REPORT_FINDINGS_DIAGNOSIS_H

#include "common/base/text.h"
#include "report/analysis/analysis.h"
#include "report/base/figures.h"
#include "report/base/phrases.h"
#include "report/findings/finding.h"

#include <math.h>

enum finding_kind {
    LATE_SENDER,
    LATE_RECEIVER,
    COLLECTIVE_IMBALANCE,
    TINY_MESSAGES,
    BUSY_POLLING,
    TINY_IO,
    SLOW_IO,
    SERIAL_CODE,
    OPENMP_IMBALANCE,
    SMALL_REGIONS,
    LOCK_CONTENTION,
    FINE_TASKS,
    FEW_TASKS,
    IDLE_DURING_MPI,
    SHARED_CORES,
    OVERSUBSCRIPTION,
    SLOW_HOST,
    NUMA_SPREAD,
    SLOW_STARTUP,
    SLOW_SHUTDOWN,
    FINDING_KIND_COUNT
};

/* A piece of one rank's lost time. */
struct charge {
    enum finding_kind kind;
    struct group_key key; /* the call or construct, or NOWHERE */
    const struct load *load;
    double cost_ns;      /* thread time, over all of the load's ranks */
    double saving_ns;    /* the wall time that one of them would save */
    const void *subject; /* for the rule's explanation */
};

#define NOWHERE ((struct group_key){NULL, UNKNOWN, UNKNOWN_PLACE})

/* All the lost time of one kind at one place. */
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
    double threads_per_cpu;   /* on its host; 0 if unknown */
    double idle_for_mpi_ns;   /* that its other threads stood still for its MPI calls */
    /* The busiest rank that it waits for, directly or through others, and the next on the way. */
    const struct load *root, *next;
};

struct diagnosis {
    const struct analysis *analysis;
    const struct loads *loads;
    struct rank_facts *facts; /* one for each load */
    bool *is_charged; /* for each site's first wait: whether the site's waiting has been charged */
    struct charge *charges;
    size_t charge_count;
    double least_cost_ns;
    double typical_busy_ns; /* the lower median over ranks */
    struct arena *arena;
};

static inline struct rank_facts *facts_of(const struct diagnosis *diagnosis,
                                          const struct load *load)
{
    return &diagnosis->facts[load - diagnosis->loads->items];
}

/* The least CPU time that can explain much of a rank's delay. With more threads than CPUs, a second
 * of CPU time takes longer than a second. */
static inline double least_cpu_ns_for(const struct diagnosis *diagnosis, const struct load *load,
                                      double delay_ns)
{
    return delay_ns / 5 / fmax(facts_of(diagnosis, load)->threads_per_cpu, 1);
}

/* Leaves out the share that is already charged to shared CPUs. */
void diagnosis_charge(struct diagnosis *diagnosis, struct charge charge);

/* The threads that stand still while one waits in MPI lose that time too. */
double wait_thread_cost_ns(const struct diagnosis *diagnosis, const struct wait *wait);

/* The lower median of the ranks' busy time, without those on one host unless that is NULL. */
double median_busy_ns(const struct diagnosis *diagnosis, const char *but_host);

/* Unknown for the folded ranks, of which none can be named. */
int64_t load_rank(const struct load *load);

/* Adds to the finding's text. */
#define SAY(finding, ...) text_append((finding)->text, sizeof(finding)->text, __VA_ARGS__)

struct phrase phrase_span(double ns);

/* For a loss that is this part of the whole. */
const char *severity_of_share(double share);

/* The steps that charge, in the order that they run. */
void charge_cpu_sharing(struct diagnosis *diagnosis);
void charge_numa_spread(struct diagnosis *diagnosis);
void charge_slow_host(struct diagnosis *diagnosis);
void charge_openmp(struct diagnosis *diagnosis);
void charge_mpi_overheads(struct diagnosis *diagnosis);
void charge_mpi_waits(struct diagnosis *diagnosis);
void charge_outside_run(struct diagnosis *diagnosis);

/* Says what happens and what to try, and sets the cause. The finding comes with its place, and
 * with the gain that the charges' savings give. A rule may set better ones. */
typedef void explanation(const struct loss *loss, struct finding *finding);
explanation explain_late_sender, explain_late_receiver, explain_collective_imbalance,
    explain_tiny_messages, explain_busy_polling, explain_tiny_io, explain_slow_io,
    explain_serial_code, explain_openmp_imbalance, explain_small_regions, explain_lock_contention,
    explain_fine_tasks, explain_few_tasks, explain_idle_during_mpi, explain_shared_cores,
    explain_oversubscription, explain_slow_host, explain_numa_spread;
explanation explain_slow_startup, explain_slow_shutdown;

#endif
