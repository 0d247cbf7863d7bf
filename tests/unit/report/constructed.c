#include "tests/unit/report/constructed.h"

#include "common/profile/registry.h"
#include "common/sources/io/rows.h"
#include "common/sources/sleeps/rows.h"
#include "report/findings/findings.h"
#include "tests/programs/scale/constructed.h"

#include <math.h>
#include <string.h>

struct constructed built;

static struct analysis analysis;
static bool is_analysed;

static int64_t ns_of(double seconds)
{
    return llround(seconds * 1e9);
}

static void add_line(int line)
{
    char function[16];
    snprintf(function, sizeof function, "f%d", line);
    profile_add(&built.profile, ROWS_LOCATIONS,
                &(struct location_row){EXAMPLE_MODULE, line, function, "/src/job.c", .line = line});
}

void build_job(int ranks, int threads)
{
    if (is_analysed) {
        analysis_release(&analysis);
        profile_release(&built.profile);
    }
    is_analysed = false;
    built = (struct constructed){
        .job = {.ranks = ranks, .end = "finalize", .mpi_library = "Open MPI v4"},
        .thread_count = threads};
    profile_init(&built.profile);
    profile_add(&built.profile, ROWS_MODULES,
                &(struct module_row){EXAMPLE_MODULE, .path = "/opt/job"});
    for (int rank = 0; rank < ranks; rank++) {
        built.ranks[rank] =
            (struct rank_row){.rank = rank, .host = "ash", .wall_ns = 10 * SECOND, .host_cpus = 64};
        for (int thread = 0; thread < threads; thread++) {
            built.state_ns[rank][thread][THREAD_USEFUL] = 10 * SECOND;
            built.threads[rank][thread] = (struct thread_row){.rank = rank,
                                                              .thread = thread,
                                                              .role = thread ? "openmp" : "main",

                                                              .cpu_ns = 10 * SECOND,
                                                              .cpus = "0-63"};
        }
    }
}

static void spend(wide_int *state_ns, enum thread_state state, wide_int ns)
{
    state_ns[THREAD_USEFUL] -= ns;
    state_ns[state] += ns;
}

void build_sources(void)
{
    profile_add(&built.profile, ROWS_SOURCES,
                &(struct source_row){IO_SOURCE, "measured", NULL, built.job.ranks});
    profile_add(&built.profile, ROWS_SOURCES,
                &(struct source_row){OFF_CPU_SOURCE, "measured", NULL, built.job.ranks});
}

void build_state(int rank, int thread, enum thread_state state, double seconds)
{
    spend(built.state_ns[rank][thread], state, ns_of(seconds));
}

void build_no_core(int rank, int thread, enum thread_state state, double seconds)
{
    profile_add(&built.profile, ROWS_CPU_WAITS,
                &(struct cpu_wait_row){rank, thread, state_names[state].name, ns_of(seconds)});
}

void build_io(const char *operation, int line, int rank, int64_t count, double seconds)
{
    add_line(line);
    build_state(rank, 0, THREAD_IO, seconds);
    profile_add(&built.profile, ROWS_IO_SITES,
                &(struct io_site_row){operation, EXAMPLE_MODULE, line, rank, 0, UNKNOWN, operation,
                                      .calls = count, .timed_calls = count,
                                      .time_ns = ns_of(seconds), .path = "/data/out",
                                      .other_path = "/data/out"});
}

void build_sleep(int line, int rank, int thread, double seconds)
{
    add_line(line);
    build_state(rank, thread, THREAD_BLOCKED, seconds);
    profile_add(&built.profile, ROWS_STACKS,
                &(struct stack_row){line, UNKNOWN, EXAMPLE_MODULE, line});
    profile_add(
        &built.profile, ROWS_SLEEPS,
        &(struct sleep_row){line, "blocked", "sleep", rank, thread, UNKNOWN, ns_of(seconds)});
}

void build_calls(struct calls calls)
{
    int64_t count = calls.count ? calls.count : 10, bytes = calls.bytes ? calls.bytes : 8;
    int64_t ns = ns_of(calls.seconds), least_bytes = INT64_C(1) << ilogb((double)bytes);
    bool sends = strstr(calls.name, "send") || strstr(calls.name, "Send");
    const char *manner = calls.manner ? calls.manner : "blocked";
    bool blocked = strcmp(manner, "blocked") == 0;
    add_line(calls.line);
    spend(built.state_ns[calls.rank][0], THREAD_MPI, ns);

    struct mpi_call_row call = example_call(calls.name, calls.line, calls.rank, ns);
    call.calls = call.timed_calls = count;
    call.min_ns = call.max_ns = ns / count;
    bool is_short = strcmp(manner, "short") == 0;
    if (blocked || is_short) {
        *(sends ? &call.bytes_sent : &call.bytes_received) = (wide_int)count * bytes;
        profile_add(
            &built.profile, ROWS_MPI_SIZES,
            &(struct mpi_size_row){calls.name, EXAMPLE_MODULE, calls.line, least_bytes, count});
    }
    profile_add(&built.profile, ROWS_MPI_CALLS, &call);
    if (is_short)
        return;
    int64_t shortest_ns = calls.shortest_s > 0 ? ns_of(calls.shortest_s) : ns / count;
    bool of_all = calls.peer == ALL;
    const char *role = sends ? "send" : "receive";
    profile_add(&built.profile, ROWS_MPI_WAITS,
                &(struct mpi_wait_row){
                    calls.name, EXAMPLE_MODULE, calls.line, calls.rank,
                    .role = of_all ? "collective" : role, .manner = manner,
                    .peer = of_all ? 0 : calls.peer, .size = of_all ? built.job.ranks : UNKNOWN,
                    .least_bytes = least_bytes, .calls = blocked ? count : 0, .time_ns = ns,
                    .min_ns = blocked ? shortest_ns : UNKNOWN, .between_ns = ns_of(calls.between_s),
                    .bytes = blocked ? count * bytes : 0,
                    .usual_ns = calls.usual_s > 0 ? ns_of(calls.usual_s) : UNKNOWN});
}

void build_work(int line, int called_from, int rank, int thread, double seconds)
{
    int64_t stack = 1000 * called_from + line;
    add_line(line);
    if (called_from) {
        add_line(called_from);
        profile_add(&built.profile, ROWS_STACKS,
                    &(struct stack_row){called_from, UNKNOWN, EXAMPLE_MODULE, called_from});
    }
    profile_add(&built.profile, ROWS_SAMPLING,
                &(struct sampling_row){SECOND / 100, "cpu", 0, NULL, UNKNOWN, 0, UNKNOWN});
    profile_add(
        &built.profile, ROWS_STACKS,
        &(struct stack_row){stack, called_from ? called_from : UNKNOWN, EXAMPLE_MODULE, line});
    bool in_region = line > REGION_LINE;
    profile_add(&built.profile, ROWS_SAMPLES,
                &(struct sample_row){stack, "useful", in_region ? EXAMPLE_MODULE : NULL,
                                     in_region ? REGION_LINE : UNKNOWN, rank, thread,
                                     .samples = llround(100 * seconds), .time_ns = ns_of(seconds)});
}

void build_construct(const char *kind, int line, int thread, int64_t count, double work_s,
                     double wait_s)
{
    bool inside = line != REGION_LINE;
    add_line(line);
    spend(built.state_ns[0][thread], THREAD_OPENMP_WAIT, ns_of(wait_s));
    profile_add(&built.profile, ROWS_CONSTRUCTS,
                &(struct construct_row){kind, EXAMPLE_MODULE, line, 0, thread, .in_region = inside,
                                        .region_module = inside ? EXAMPLE_MODULE : NULL,
                                        .region_offset = inside ? REGION_LINE : UNKNOWN,
                                        .count = count, .time_ns = ns_of(work_s) + ns_of(wait_s),
                                        .work_ns = ns_of(work_s), .wait_ns = ns_of(wait_s)});
}

void build_region(int64_t count, double elapsed_s, double management_s)
{
    struct region_row region = {
        "parallel", EXAMPLE_MODULE,   REGION_LINE,        0,
        count,      ns_of(elapsed_s), built.thread_count, .most_threads = built.thread_count};
    for (int thread = 0; thread < built.thread_count; thread++) {
        wide_int *state_ns = built.state_ns[0][thread];
        spend(state_ns, THREAD_IDLE, thread ? 10 * SECOND - region.elapsed_ns : 0);
        spend(state_ns, THREAD_OPENMP_OVERHEAD, ns_of(management_s));
        wide_int work_ns =
            region.elapsed_ns - state_ns[THREAD_OPENMP_WAIT] - state_ns[THREAD_OPENMP_OVERHEAD];
        region.work_ns += work_ns;
        region.io_ns += state_ns[THREAD_IO];
        region.offload_ns += state_ns[THREAD_OFFLOAD];
        region.imbalance_ns += state_ns[THREAD_OPENMP_WAIT];
        region.management_ns += state_ns[THREAD_OPENMP_OVERHEAD];
        build_construct("parallel", REGION_LINE, thread, thread ? 0 : count, (double)work_ns / 1e9,
                        0);
        profile_add(&built.profile, ROWS_OPENMP_THREADS,
                    &(struct openmp_thread_row){.thread = thread,
                                                .imbalance_ns = state_ns[THREAD_OPENMP_WAIT],
                                                .in_regions_ns = thread ? 0 : region.elapsed_ns});
    }
    profile_add(&built.profile, ROWS_OPENMP_REGIONS, &region);
}

const struct analysis *built_analysis(void)
{
    if (is_analysed)
        return &analysis;
    profile_add(&built.profile, ROWS_JOB, &built.job);
    for (int rank = 0; rank < MOST_RANKS && built.ranks[rank].wall_ns; rank++) {
        profile_add(&built.profile, ROWS_RANKS, &built.ranks[rank]);
        for (int thread = 0; thread < built.thread_count; thread++)
            constructed_add_thread(&built.profile, &built.threads[rank][thread],
                                   built.state_ns[rank][thread]);
    }
    example_analyse(&analysis, &built.profile);
    is_analysed = true;
    return &analysis;
}

bool is_near(wide_int ns, double seconds)
{
    return fabs((double)ns / 1e9 - seconds) <= seconds / 100;
}

static bool is_as_expected(const struct finding *finding, const struct expected *expected)
{
    bool priced = expected->cost_s > 0 ? is_near(finding->cost_ns, expected->cost_s) &&
                                             is_near(finding->gain_ns, expected->gain_s)
                                       : finding->cost_ns == UNKNOWN && finding->gain_ns == UNKNOWN;
    return priced && strcmp(finding->kind, expected->kind) == 0 &&
           finding->place.line == expected->line && finding->cause_rank == expected->rank &&
           (!expected->words || says(finding->text, expected->words));
}

bool finds(size_t index, size_t count, struct expected expected)
{
    const struct findings *findings = built_analysis()->findings;
    if (findings->count == count && is_as_expected(&findings->items[index], &expected))
        return true;
    printf("\nFound, where %s was expected:\n", expected.kind);
    for (const struct finding *each = findings->items; each < findings->items + findings->count;
         each++)
        printf("  %s, costing %g s: %s\n", each->kind, (double)each->cost_ns / 1e9, each->text);
    return false;
}
