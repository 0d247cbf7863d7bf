/* The layout of a process's state: the counters that it updates while it runs. The state holds no
 * pointers, so it means the same in the mapped file after the process has gone.
 *
 * The state is a sequence of blocks. Each holds records of one kind, and all but the process-wide
 * kinds belong to one thread, which alone writes them. New records are all zeros. */
#ifndef MPIPROF_PROFILE_RECORDS_H
#define MPIPROF_PROFILE_RECORDS_H

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/base/process_identity.h"
#include "common/profile/numbers.h"
#include "common/profile/thread_states.h"
#include "common/sources/list.h"

#include <stdalign.h>

enum { STATE_BLOCK_BYTES = 4096 };
enum { STATE_GROWTH_BYTES = 1 << 20 }; /* the most that a file grows by at once */

#define STATE_MAGIC_STEM "mpiprof state "
#define STATE_MAGIC STATE_MAGIC_STEM "5"

#define RECORD_KINDS_OF(source) source##_RECORD_KINDS

enum record_kind {
    RECORD_NONE, /* a block that is not in use */
    RECORD_PROCESS,
    RECORD_LAUNCH,
    RECORD_SOURCE,
    RECORD_PATH_END,
    RECORD_MODULE,
    RECORD_THREAD,
    SOURCES(RECORD_KINDS_OF) RECORD_KIND_COUNT
};

struct block {
    uint32_t kind;
    uint32_t thread;
    uint32_t record_bytes;
    uint32_t record_count;
    alignas(CACHE_LINE_BYTES) char records[STATE_BLOCK_BYTES - CACHE_LINE_BYTES];
};

// NOLINTBEGIN(bugprone-macro-parentheses): `record` is being declared
/* Declares `struct tag *record`. `state` points to anything that has `blocks` and `block_count`.
 * A break leaves only the block. */
#define FOR_EACH_RECORD(tag, record, state, of_kind)                                               \
    for (__typeof__(*(state)->blocks) *record##_in = (state)->blocks;                              \
         record##_in < (state)->blocks + (state)->block_count; record##_in++)                      \
        for (struct tag *record = (void *)(*record##_in)->records;                                 \
             (*record##_in)->kind == (of_kind) &&                                                  \
             record < (struct tag *)(*record##_in)->records + (*record##_in)->record_count;        \
             record++)
// NOLINTEND(bugprone-macro-parentheses)

/* A rank's time before the run; see core/process/startup.h. */
struct startup_record {
    uint64_t launch_ns;        /* from the launcher's start to the process's; 0 if unknown */
    uint64_t age_ns;           /* of the process, at its first mark */
    uint64_t loading_ns;       /* the part of that before the profiler was loaded */
    uint64_t init_began_ticks; /* real; 0 until then */
    uint64_t before_init_ticks[THREAD_STATE_COUNT]; /* exclusive, of thread 0 */
    uint64_t in_init_ticks[THREAD_STATE_COUNT];     /* of the thread that made the call */
    /* What the launcher says of a process that is yet to start MPI. Otherwise there are 0 ranks. */
    int32_t expected_rank, expected_ranks;
};

/* The first record of the first block. */
struct process_record {
    char magic[16];
    int64_t pid;
    int64_t rank;
    int64_t ranks;
    int64_t started_unix_s;
    struct clock_mark first_mark;
    struct clock_mark last_mark;
    uint64_t run_start_ticks; /* the measured time */
    uint64_t run_end_ticks;
    uint64_t init_ticks; /* durations; 0 without MPI */
    uint64_t finalize_ticks;
    int64_t peak_rss_bytes;
    int64_t host_cpus;
    char end[16];
    char host[128];
    char mpi_library[128];
    char cores[256];
    char numa_nodes[128];
    char command[2048];
    uint64_t file_bytes;   /* the least that a whole copy of the file has */
    uint64_t seen_ticks;   /* a time when it was alive; `mpiprof run` also writes this */
    uint8_t outgrew_file;  /* its later blocks are only in its memory */
    uint8_t run_is_closed; /* its threads' totals at the end of the run are set */

    /* Selective profiling; see selective.h. */
    uint8_t is_stopped;
    uint8_t was_stopped;
    uint8_t takes_requests;
    uint32_t request; /* `mpiprof control` also writes this */
    uint32_t dumps;
    struct clock_halts halts;
    uint64_t real_start_ticks; /* of the run, whatever was reset since */
    uint64_t real_end_ticks;

    struct startup_record startup;
};

/* The row that is read from that record. */
struct rank_row {
    int64_t rank;
    const char *host;
    int64_t pid;
    const char *command;
    wide_int wall_ns; /* the measured time: from the end of MPI's init to the start of finalize */
    wide_int init_ns;
    wide_int finalize_ns; /* until the merge began */
    int64_t peak_rss_bytes;
    const char *cores; /* that any of its threads may run on: hwloc's logical numbers, "0-3,8" */
    const char *numa_nodes;
    int64_t folded;         /* of OTHER_RANKS: how many ranks it stands for */
    int64_t host_cpus;      /* that the job may use on the rank's host, whatever its binding */
    wide_int unprofiled_ns; /* of the run, but not in wall_ns: stopped, or before a reset */

    /* The rest of the command, in order. The last four are known only in an amended report. */
    wide_int launch_ns;         /* from the launcher's start to that of the rank's process */
    wide_int before_init_ns;    /* from then */
    wide_int report_ns;         /* the profiler's own: the merge, and writing the report */
    wide_int finalize_end_ns;   /* what was left of MPI's finalize after that */
    wide_int after_finalize_ns; /* until the last exit handler */
    wide_int launcher_end_ns;   /* from the last that was seen of the rank to the launcher's end */

    /* If the figures are from a snapshot of the rank as it ran: until the next was due. */
    int64_t snapshot_gap_s;
};

/* Which job a process belongs to, and where that job's report was to go. */
struct launch_record {
    struct process_identity identity;
    uint64_t run_started_unix_ns;
    int64_t supervisor; /* the id of the `mpiprof run` that waits for it on any host, or 0 */
    uint8_t has_report; /* it used MPI or OpenMP */
    uint8_t spawned;
    char job[128]; /* the launcher's name for it; "" if there is none */
    char program[104];
    char batch_job[64];
    char output[1792]; /* these two are "" if they do not fit */
    char start_folder[1792];
};

struct source_record {
    char name[32];
    char status[16];
    char reason[400];
};

struct module_record {
    uint32_t number; /* from 1 */
    char build_id[132];
    char path[1880]; /* see path_records.h for the rest of a longer one */
};

/* A place in the code. */
struct place {
    uint64_t offset;
    uint32_t module; /* a module's number; 0 if the place is unknown */
};

/* How the record of an MPI site or of an OpenMP construct begins. */
struct site_label {
    char name[48];
    struct place place;
};

/* See sources/samples/site_callers.h. The stretch is one of the site's own time. */
struct caller_sampling {
    uint64_t start_ticks, end_ticks;
    uint64_t cost_ticks; /* of taking a stack, lately */
    uint64_t new_paths;
    uint64_t calls, timed_calls; /* with --stacks: that have been put with a stack */
};

/* See core/off_cpu.h. */
struct off_cpu_record {
    uint64_t cpu_wait_ticks[TIME_STATE_COUNT]; /* inside states other than useful work */
    uint64_t checked_ticks;
    uint64_t window_ticks;
    uint64_t steady_from_ticks; /* unless it leaves the CPU again before then */
    uint64_t ticks_at_check[TIME_STATE_COUNT];
    int64_t off_ns; /* the real clock less the CPU clock, as far as that has been counted */
    int64_t sleeps;

    /* At the last settlement, and since then. */
    uint64_t settled_ticks;
    int64_t queued_ns;
    uint64_t preempted_ticks;
    uint64_t unsettled_ticks[TIME_STATE_COUNT]; /* asleep, or waiting for a core after that */

    uint64_t locked_ticks;
    int32_t thread;
    int32_t cpu_clock;
    uint8_t holder;
    uint8_t is_measuring;
    uint8_t is_asleep;
};

/* A reading of the parts of useful time, by state less THREAD_BLOCKED. */
struct off_cpu_mark {
    uint64_t ticks[OFF_CPU_STATE_COUNT];
};

struct ledger {
    uint64_t state;
    uint64_t since_ticks;
    uint64_t check_ticks; /* from when a switch checks for time off the CPU */
    uint64_t ticks[THREAD_STATE_COUNT];
    struct off_cpu_record off_cpu;
    uint64_t listen_ticks; /* from when a check tells off_cpu_listener; 0 for never */
    uint64_t useful_before_run_ticks;
};

/* How much of a thread's measured time is in the timeline's bins, by exclusive state. */
struct binned_states {
    uint64_t until_ticks;
    uint64_t ticks[THREAD_STATE_COUNT];
};

/* A ledger's totals at both ends of an interval. */
struct ledger_interval {
    uint64_t length_ticks; /* 0 if there is none */
    uint64_t totals[2][THREAD_STATE_COUNT];
};

/* A thread of ROLE_OTHER has used neither MPI, OpenMP nor the API, but has records of its own. One
 * of ROLE_HELPER is the OpenMP runtime's, for offloading, and its idle time is not measured. */
enum thread_role { ROLE_MAIN, ROLE_APPLICATION, ROLE_OPENMP, ROLE_OTHER, ROLE_HELPER, ROLE_COUNT };

enum usage_field {
    USAGE_CPU_NS,
    USAGE_MINOR_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_VOLUNTARY_SWITCHES,
    USAGE_INVOLUNTARY_SWITCHES,
    USAGE_FIELD_COUNT
};

/* What a call waits for. A communicator stands for the members that have yet to join in. */
enum { PARTNER_NONE, PARTNER_ANY, PARTNER_UNKNOWN, PARTNER_FIRST_RANK };
#define PARTNER_FIRST_COMMUNICATOR (UINT64_C(1) << 32)

enum { MOST_PARTNERS = 32 };

/* A thread's latest call that could wait, or its latest run of polls that found nothing. */
struct wait_record {
    uint64_t site;                /* its identity */
    uint64_t polling_since_ticks; /* 0 if it is not polling */
    uint64_t partner_count;
    uint64_t partners[MOST_PARTNERS];
    uint64_t polled_ticks;   /* the start of the latest timed poll */
    uint64_t poll_gap_ticks; /* from the one before; 0 after the first */
    uint64_t idle_ticks;     /* in yields and naps, since the latest timed poll */
    uint8_t has_timed_query; /* likewise */
    uint8_t has_worked;      /* since it began to poll, or was last seen to wait */
    uint8_t has_spun;        /* up to the latest timed poll */
};

enum stance { STANCE_AFTER, STANCE_INSIDE, STANCE_POLLING, STANCE_COUNT };

struct last_call {
    struct site_label label;
    uint64_t stance;
    uint64_t elapsed_ticks; /* 0 if unknown */
};

#define CALL_HAS_RETURNED UINT64_C(1)

struct thread_record {
    /* Its latest MPI call but for queries: the site, perhaps with CALL_HAS_RETURNED. These two
     * share a cache line with the ledger's busiest part. */
    alignas(CACHE_LINE_BYTES) uint64_t call;
    uint64_t returned_ticks; /* from the latest such call that was timed */
    struct ledger ledger;
    struct wait_record wait;
    struct last_call last_call; /* worked out from those by the reader of an unfinished state */
    uint64_t origin_ticks;      /* when the ledger began */
    uint64_t seen_ticks;        /* its latest sample, which shows that it was alive */
    uint64_t at_run_start_ticks[THREAD_STATE_COUNT]; /* the ledger's totals at those moments */
    uint64_t at_run_end_ticks[THREAD_STATE_COUNT];
    uint32_t number;
    uint32_t role;
    uint32_t run;       /* how often at_run_start_ticks has been set */
    uint32_t reset_run; /* the latest run that a reset began, or 0 */
    uint64_t reset_ticks;
    struct binned_states binned;
    struct ledger_interval unbinned;  /* the longest that ended while the bins were locked */
    int64_t usage[USAGE_FIELD_COUNT]; /* within the measured time; UNKNOWN where unreadable */
    char cpus[256];
    char cores[256];
    char numa_nodes[128];
};

/* The row that is read from that record. */
struct thread_row {
    int64_t rank;
    int64_t thread;   /* in order of first appearance; 0 started the profiler */
    const char *role; /* "main", "openmp" (a runtime's worker) or "application" */
    wide_int cpu_ns;
    wide_int minor_faults;
    wide_int major_faults;
    wide_int voluntary_switches;
    wide_int involuntary_switches;
    const char *cpus; /* that it may run on, in the kernel's numbers */
    const char *cores;
    const char *numa_nodes;
    int64_t folded; /* of OTHER_RANKS: how many of those ranks have a thread of this number */
};

/* For how long a thread has been in its current state. It is worked out from the totals, as a
 * thread that was stopped in mid-switch has yet to set since_ticks. */
static inline uint64_t thread_open_ticks(const struct thread_record *thread, uint64_t now_ticks)
{
    uint64_t switch_ticks = states_end_ticks(thread->ledger.ticks, thread->origin_ticks);
    return thread->origin_ticks ? excess_u64(now_ticks, switch_ticks) : 0;
}

/* Whether it seems to be in a loop that only polls. A nap there will count as MPI. */
static inline bool thread_is_only_polling(const struct thread_record *thread)
{
    return __atomic_load_n(&thread->wait.polling_since_ticks, __ATOMIC_RELAXED) &&
           !__atomic_load_n(&thread->wait.has_worked, __ATOMIC_RELAXED);
}

/* The calls of a site, and their time. */
struct timing {
    uint64_t calls;
    uint64_t calls_to_skip; /* before the next that is timed */
    uint64_t timed_calls;
    uint64_t ticks; /* with the estimate for calls that were not timed */
    uint64_t min_ticks;
    uint64_t max_ticks;
};

enum gap_length { GAP_SHORT, GAP_MEDIUM, GAP_LONG, GAP_LENGTH_COUNT };

struct gap_totals {
    uint64_t priced_ticks;  /* by the timed calls */
    uint64_t sampled_ticks; /* by the coarse clock */
    uint64_t added_ticks;   /* of the difference */
};

/* What decides which calls of a hot site are timed, and estimates the rest; see core/untimed.h. */
struct sampled_timing {
    uint64_t calls_accounted;
    uint64_t doubted_ticks; /* that long timed calls suggest, and no step has borne out yet */
    uint64_t credit_ticks;
    uint64_t last_end_ticks;
    uint64_t last_useful_ticks;
    struct off_cpu_mark last_off_cpu;
    uint64_t price_ticks;
    uint64_t coarse_at_start;       /* of the current gap */
    uint64_t undecided_ticks;       /* in medium gaps, since the last that had a step */
    uint64_t undecided_sleep_ticks; /* in gaps, since a step last showed where the thread sleeps */
    uint64_t unreported_ticks;      /* added to the site since its last gap ended */
    struct gap_totals totals[GAP_LENGTH_COUNT];
    uint16_t most_skipped; /* in a gap, if that is more than usual */
    uint8_t has_step;      /* a call of the current gap had one, which is yet to be counted */
    uint8_t last_length;
    uint8_t sleeps_in_calls; /* by the last step in a gap with a sleep */
};

#endif
