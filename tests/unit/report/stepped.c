#include "tests/unit/report/stepped.h"

#include "common/profile/registry.h"
#include "common/sources/io/rows.h"
#include "common/sources/sleeps/rows.h"
#include "report/analysis/time/stretch.h"

#include <math.h>
#include <stdlib.h>

#define LIBRARY_MODULE "ef56"
enum { MOST_RANKS = 8, MOST_STACKS = 64, MS = 1000 * 1000, FINE_IN_COARSE = 8, MESSAGE_BYTES = 8 };

enum { TURN_NS = 4 * MS };

struct event {
    int rank;
    enum thread_state state;
    int64_t stack, bytes;
    struct span span;
    bool is_open;
};

static struct stepped {
    int ranks;
    uint64_t random;
    double taken;
    int64_t now_ns[MOST_RANKS], stopped_ns, bin_ns;
    struct stack_row stacks[MOST_STACKS];
    int64_t stack_count;
    struct event *events;
    size_t event_count;
    const char *end;
    double (*mib[MOST_RANKS])(double seconds);
    struct arena arena;
    struct profile profile, part;
    struct analysis run, stretch;
} job;

void stepped_begin(int ranks, uint64_t seed)
{
    if (job.ranks) {
        analysis_release(&job.stretch);
        analysis_release(&job.run);
        profile_release(&job.part);
        profile_release(&job.profile);
        arena_release(&job.arena);
    }
    job = (struct stepped){ranks, .random = seed, .end = "finalize"};
    profile_init(&job.profile);
    profile_init(&job.part);
}

double stepped_random(void)
{
    job.random = job.random * 6364136223846793005U + 1442695040888963407U;
    return (double)(job.random >> 11) / 0x1p53;
}

void stepped_share_cores(double taken)
{
    job.taken = taken;
}

int64_t stepped_stack(int64_t caller, const char *function, int line)
{
    const char *module = line ? EXAMPLE_MODULE : LIBRARY_MODULE, *file = line ? "/src/job.c" : NULL;
    int64_t offset = line ? line : (int64_t)(hash_bytes(function, strlen(function)) >> 40);
    int64_t stack = ++job.stack_count;
    if (stack == MOST_STACKS)
        abort();
    job.stacks[stack] = (struct stack_row){stack, caller, module, offset};
    profile_add(&job.profile, ROWS_STACKS, &job.stacks[stack]);
    profile_add(
        &job.profile, ROWS_LOCATIONS,
        &(struct location_row){module, offset, function, file, .line = line ? line : UNKNOWN});
    return stack;
}

static void pass(struct event event, int64_t ns)
{
    event.span = (struct span){job.now_ns[event.rank], job.now_ns[event.rank] + ns};
    job.now_ns[event.rank] += ns;
    if (ns > 0)
        ARENA_APPEND(&job.arena, job.events, job.event_count, event);
}

static void spend(int rank, struct event event, double ms)
{
    for (event.rank = 0; event.rank < job.ranks; event.rank++) {
        if (rank != EVERY_RANK && rank != event.rank)
            continue;
        if (event.state != THREAD_USEFUL || job.taken == 0) {
            pass(event, llround(ms * MS));
            continue;
        }
        for (int64_t left_ns = llround(ms * MS); left_ns > 0; left_ns -= TURN_NS) {
            pass(event, (int64_t)min_u64((uint64_t)left_ns, TURN_NS));
            while (stepped_random() < job.taken)
                pass((struct event){event.rank, .state = THREAD_CPU_WAIT}, TURN_NS);
        }
    }
}

void stepped_work(int rank, int64_t stack, double ms)
{
    spend(rank, (struct event){.state = THREAD_USEFUL, stack}, ms);
}

void stepped_stall(double ms)
{
    spend(EVERY_RANK, (struct event){.state = THREAD_CPU_WAIT}, ms);
}

void stepped_sleep(int rank, int64_t stack, double ms)
{
    spend(rank, (struct event){.state = THREAD_BLOCKED, stack}, ms);
}

void stepped_write(int rank, int64_t stack, double ms, int64_t bytes)
{
    spend(rank, (struct event){.state = THREAD_IO, stack, bytes}, ms);
}

static int64_t latest_ns(void)
{
    int64_t ns = 0;
    for (int rank = 0; rank < job.ranks; rank++)
        ns = job.now_ns[rank] > ns ? job.now_ns[rank] : ns;
    return ns;
}

void stepped_meet(int64_t stack, double ms)
{
    int64_t end_ns = latest_ns() + llround(ms * MS);
    for (int rank = 0; rank < job.ranks; rank++) {
        int64_t no_core_ns = 0;
        while (job.taken > 0 && stepped_random() < job.taken)
            no_core_ns += TURN_NS;
        pass((struct event){rank, THREAD_MPI, stack, .bytes = MESSAGE_BYTES},
             end_ns + no_core_ns - job.now_ns[rank]);
        if (no_core_ns)
            profile_add(&job.profile, ROWS_CPU_WAITS,
                        &(struct cpu_wait_row){rank, 0, "mpi", no_core_ns});
    }
}

void stepped_call_alone(int rank, int64_t stack, double ms)
{
    pass((struct event){rank, THREAD_MPI, stack, .bytes = MESSAGE_BYTES}, llround(ms * MS));
}

void stepped_lack_core_in_mpi(double ms)
{
    for (int rank = 0; rank < job.ranks; rank++)
        profile_add(&job.profile, ROWS_CPU_WAITS,
                    &(struct cpu_wait_row){rank, 0, "mpi", llround(ms * MS)});
}

void stepped_stop(double ms)
{
    for (int rank = 0; rank < job.ranks; rank++)
        job.now_ns[rank] += llround(ms * MS);
    job.stopped_ns += llround(ms * MS);
}

int64_t stepped_now_ns(void)
{
    return job.now_ns[0];
}

#define ADD(kind, tag, ...) profile_add(&job.profile, kind, &(struct tag){__VA_ARGS__})

void stepped_wait_for_ever(int rank, int64_t stack, int peer, double ms)
{
    pass((struct event){rank, THREAD_MPI, stack, .is_open = true}, llround(ms * MS));
    ADD(ROWS_AWAITED, awaited_row, rank, 0, peer, UNKNOWN, 0);
}

void stepped_end_as(const char *end)
{
    job.end = end;
}

void stepped_memory(int rank, double (*mib)(double seconds))
{
    job.mib[rank] = mib;
}

static void add_ending(int rank)
{
    const struct event *last = NULL;
    for (const struct event *event = job.events; event < job.events + job.event_count; event++)
        last = event->rank == rank && event->state == THREAD_MPI ? event : last;
    if (last && strcmp(job.end, "finalize") != 0)
        ADD(ROWS_LAST_CALLS, last_call_row, rank, 0, last->is_open ? "inside" : "after",
            "MPI_Allreduce", job.stacks[last->stack].module, job.stacks[last->stack].offset,
            job.now_ns[rank] - (last->is_open ? last->span.from_ns : last->span.to_ns));
    for (int64_t ns = 0; job.mib[rank] && ns < job.now_ns[rank]; ns += job.bin_ns)
        ADD(ROWS_TIMELINE_BYTES, timeline_bytes_row, rank, ns, job.bin_ns, 0, 0, 0, 0,
            llround(job.mib[rank]((double)ns / 1e9) * (1 << 20)));
}

static void add_totals(const struct event *event)
{
    const struct stack_row *site = &job.stacks[event->stack];
    const char *state = state_names[event->state].name;
    int64_t ns = event->span.to_ns - event->span.from_ns, rank = event->rank, bytes = event->bytes;
    ADD(ROWS_THREAD_STATES, thread_state_row, rank, 0, UNKNOWN, UNKNOWN, state, ns);
    if (event->state == THREAD_USEFUL || event->state == THREAD_IO)
        ADD(ROWS_SAMPLES, sample_row, event->stack, state, NULL, UNKNOWN, rank, 0, 1, ns, 0, 0,
            UNKNOWN);
    if (event->state == THREAD_BLOCKED)
        ADD(ROWS_SLEEPS, sleep_row, event->stack, state, "sleep", rank, 0, UNKNOWN, ns);
    if (event->state == THREAD_IO) {
        ADD(ROWS_IO_SITES, io_site_row, "write", site->module, site->offset, rank, 0, UNKNOWN,
            "write", .calls = 1, .timed_calls = 1, .time_ns = ns, .bytes_written = bytes);
        ADD(ROWS_IO_CALLERS, caller_row, "write", site->module, site->offset, event->stack, rank,
            UNKNOWN, UNKNOWN, ns, 0);
    }
    if (event->state != THREAD_MPI)
        return;
    ADD(ROWS_MPI_CALLS, mpi_call_row, "MPI_Allreduce", site->module, site->offset, rank, 0, 1, 1,
        ns, ns, ns, bytes, bytes, UNKNOWN);
    if (!event->is_open)
        ADD(ROWS_MPI_WAITS, mpi_wait_row, "MPI_Allreduce", site->module, site->offset, rank,
            "collective", "blocked", 0, job.ranks, bytes, 1, ns, ns, 0, bytes, UNKNOWN);
    ADD(ROWS_MPI_CALLERS, caller_row, "MPI_Allreduce", site->module, site->offset, event->stack,
        rank, UNKNOWN, UNKNOWN, ns, 0);
}

/* The call is counted in its last bin. */
static void add_to_bin(const struct event *event, int64_t fine_ns)
{
    const struct stack_row *site = &job.stacks[event->stack];
    struct span span = span_shared(event->span, (struct span){fine_ns, fine_ns + job.bin_ns});
    int64_t ns = span.to_ns - span.from_ns, rank = event->rank;
    int64_t calls = span.to_ns == event->span.to_ns, bytes = calls * event->bytes;
    int64_t width_ns = FINE_IN_COARSE * job.bin_ns, start_ns = fine_ns / width_ns * width_ns;
    ADD(ROWS_TIMELINE_STATES, timeline_state_row, rank, 0, state_names[event->state].name, fine_ns,
        job.bin_ns, ns);
    if (event->state == THREAD_USEFUL)
        ADD(ROWS_TIMELINE_SAMPLES, timeline_sample_row, 0, event->stack, rank, 0, start_ns,
            width_ns, ns);
    if (event->state == THREAD_IO) {
        ADD(ROWS_TIMELINE_BYTES, timeline_bytes_row, rank, fine_ns, job.bin_ns, 0, 0, 0, bytes,
            UNKNOWN);
        ADD(ROWS_TIMELINE_IO_SITES, timeline_io_site_row, 0, "write", site->module, site->offset,
            rank, 0, start_ns, width_ns, ns, calls, 0, bytes);
    }
    if (event->state != THREAD_MPI)
        return;
    ADD(ROWS_TIMELINE_BYTES, timeline_bytes_row, rank, fine_ns, job.bin_ns, bytes, bytes, 0, 0,
        UNKNOWN);
    ADD(ROWS_TIMELINE_MPI_CALLS, timeline_mpi_call_row, 0, "MPI_Allreduce", site->module,
        site->offset, rank, 0, start_ns, width_ns, ns, calls, bytes, bytes);
    if (!event->is_open)
        ADD(ROWS_TIMELINE_MPI_WAITS, timeline_mpi_wait_row, 0, "MPI_Allreduce", site->module,
            site->offset, rank, "collective", "blocked", 0, job.ranks, event->bytes, start_ns,
            width_ns, ns, calls, bytes);
}

static void add_job(void)
{
    ADD(ROWS_JOB, job_row, .ranks = job.ranks, .end = job.end, .mpi_library = "Open MPI v4");
    ADD(ROWS_MODULES, module_row, EXAMPLE_MODULE, .path = "/opt/job");
    ADD(ROWS_MODULES, module_row, LIBRARY_MODULE, .path = "/usr/lib/libpetsc.so");
    ADD(ROWS_SOURCES, source_row, IO_SOURCE, "measured", NULL, job.ranks);
    ADD(ROWS_SOURCES, source_row, OFF_CPU_SOURCE, "measured", NULL, job.ranks);
    ADD(ROWS_SAMPLING, sampling_row, 4 * (int64_t)MS, "cpu", 1, NULL, UNKNOWN, 0, UNKNOWN);
    for (int rank = 0; rank < job.ranks; rank++) {
        ADD(ROWS_RANKS, rank_row, .rank = rank, .host = "ash", .command = "./job", .host_cpus = 64,
            .wall_ns = job.now_ns[rank] - job.stopped_ns, .unprofiled_ns = job.stopped_ns);
        ADD(ROWS_THREADS, thread_row, .rank = rank, .role = "main", .cpu_ns = UNKNOWN,
            .cpus = "0-63");
        add_ending(rank);
        ADD(ROWS_TIMELINE_CLOCKS, timeline_clock_row, rank, 0, job.now_ns[rank], 0, UNKNOWN,
            UNKNOWN, UNKNOWN);
    }
}

const struct analysis *stepped_analysis(void)
{
    if (job.bin_ns)
        return &job.run;
    job.bin_ns = 1 << 20;
    while (latest_ns() >= MOST_BINS * job.bin_ns)
        job.bin_ns *= 2;
    add_job();
    for (const struct event *event = job.events; event < job.events + job.event_count; event++) {
        add_totals(event);
        for (int64_t start_ns = event->span.from_ns / job.bin_ns * job.bin_ns;
             start_ns < event->span.to_ns; start_ns += job.bin_ns)
            add_to_bin(event, start_ns);
    }
    example_analyse(&job.run, &job.profile);
    return &job.run;
}

static const struct analysis *analyse_stretch(struct span wanted, bool of_sites)
{
    char problem[256];
    struct chosen_stretch stretch;
    analysis_release(&job.stretch);
    profile_release(&job.part);
    profile_init(&job.part);
    if (!stretch_choose(&stretch, stepped_analysis(), wanted, problem, sizeof problem))
        return NULL;
    if (!stretch.run)
        return &job.run;
    if (of_sites)
        stretch.span = stretch.places_span;
    stretch_copy(&job.part, &stretch);
    if (!stretch_analyse(&job.stretch, &job.part, &stretch) || !findings_add(&job.stretch))
        abort();
    return &job.stretch;
}

const struct analysis *stepped_stretch(int64_t from_ns, int64_t to_ns)
{
    return analyse_stretch((struct span){from_ns, to_ns}, false);
}

const struct analysis *stepped_sites_of_stretch(int64_t from_ns, int64_t to_ns)
{
    return analyse_stretch((struct span){from_ns, to_ns}, true);
}

const struct finding *finding_of_kind(const struct analysis *analysis, const char *kind)
{
    for (size_t index = 0; analysis && index < analysis->findings->count; index++)
        if (strcmp(analysis->findings->items[index].kind, kind) == 0)
            return &analysis->findings->items[index];
    return NULL;
}

const char *text_of(const struct analysis *analysis)
{
    static char text[1 << 16];
    FILE *stream = fmemopen(text, sizeof text, "w");
    if (!stream ||
        !text_report_write(analysis, (struct text_options){.saved_as = "run.json", .tables = "all"},
                           stream))
        abort();
    fclose(stream);
    return text;
}
