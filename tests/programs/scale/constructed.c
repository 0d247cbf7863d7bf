#include "tests/programs/scale/constructed.h"

#include "common/profile/folding/fold.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/openmp/rows.h"
#include "common/sources/samples/stacks.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MODULE "0123456789abcdef0123456789abcdef01234567"
enum {
    RANKS_PER_HOST = 32,
    CALLS = 10,
    SITE_BYTES = 16,
    AT_MAIN = 4,
    AT_REGION = 8,
    MOST_SITE_NS = 20014000
};
enum { SAMPLE_NS = 1000000 };

static int64_t varied(const struct shape *shape, int64_t rank, int64_t site)
{
    return (rank + 1 + shape->seed) * (rank + 7 * site + 13) * (site + 1) % 10007 + 10007;
}

static int64_t wall_ns(const struct shape *shape)
{
    return (shape->sites + 2) * MOST_SITE_NS;
}

static int64_t offset_of(int64_t site)
{
    return (site + 1) * SITE_BYTES;
}

/* 0 at a site that the rank never reaches. */
static int64_t site_ns(const struct shape *shape, int64_t rank, int64_t site)
{
    if (site % 10 == 9 && rank % 2 == 1)
        return 0;
    return varied(shape, rank, site) * (rank == shape->ranks * 2 / 3 ? 10 : 1000);
}

static int64_t all_sites_ns(const struct shape *shape, int64_t rank)
{
    int64_t ns = 0;
    for (int64_t site = 0; site < shape->sites; site++)
        ns += site_ns(shape, rank, site);
    return ns;
}

/* Returns the stack. */
static int64_t add_frame(struct profile *profile, int64_t caller, int64_t offset)
{
    int64_t stack = (int64_t)stack_id(caller == UNKNOWN ? NO_STACK : (uint64_t)caller,
                                      hash_bytes(MODULE, sizeof MODULE - 1), (uint64_t)offset);
    profile_add(profile, ROWS_STACKS, &(struct stack_row){stack, caller, MODULE, offset});
    return stack;
}

static int64_t main_stack(void)
{
    return (int64_t)stack_id(NO_STACK, hash_bytes(MODULE, sizeof MODULE - 1), AT_MAIN);
}

static void add_site(struct profile *profile, const struct shape *shape, int64_t rank, int64_t site)
{
    static const struct {
        const char *name, *role;
    } functions[] = {{"MPI_Send", "send"},          {"MPI_Recv", "receive"},
                     {"MPI_Waitall", "receive"},    {"MPI_Allreduce", "collective"},
                     {"MPI_Barrier", "collective"}, {"MPI_Bcast", "collective"},
                     {"MPI_Isend", NULL},           {"MPI_Alltoall", "collective"}};
    const char *name = functions[site / 2 % COUNT_OF(functions)].name;
    const char *role = functions[site / 2 % COUNT_OF(functions)].role;
    int64_t ns = site_ns(shape, rank, site);
    if (ns == 0)
        return;
    profile_add(profile, ROWS_MPI_CALLS,
                &(struct mpi_call_row){name, MODULE, offset_of(site), rank, 0, CALLS, CALLS, ns,
                                       ns / CALLS, ns / CALLS, 80, 80, UNKNOWN});
    profile_add(profile, ROWS_MPI_SIZES,
                &(struct mpi_size_row){name, MODULE, offset_of(site), 8, CALLS});
    profile_add(profile, ROWS_MPI_CALLERS,
                &(struct caller_row){name, MODULE, offset_of(site),
                                     add_frame(profile, main_stack(), offset_of(site)), rank,
                                     UNKNOWN, UNKNOWN, ns, 0});
    if (!role)
        return;
    bool is_collective = strcmp(role, "collective") == 0;
    profile_add(profile, ROWS_MPI_WAITS,
                &(struct mpi_wait_row){name, MODULE, offset_of(site), rank, role, "blocked",
                                       is_collective ? 0 : (rank + 1) % shape->ranks,
                                       is_collective ? shape->ranks : UNKNOWN, 8, CALLS, ns,
                                       ns / CALLS, 0, 80, UNKNOWN});
}

static int64_t hot_offset(const struct shape *shape, int64_t instruction)
{
    return offset_of(shape->sites) + instruction;
}

/* Callers that no other rank has: the digits of a number choose among places for calls. */
static int64_t add_own_path(struct profile *profile, const struct shape *shape, int64_t rank,
                            int64_t path)
{
    enum { PLACES = 64 };
    int64_t stack = main_stack();
    for (int64_t digits = 1 + rank * shape->paths + path; digits > 0; digits /= PLACES)
        stack = add_frame(profile, stack, hot_offset(shape, shape->sites + digits % PLACES));
    return stack;
}

/* Thread 0 is sampled at half of the hot instructions, which differ from rank to rank. */
static void add_samples(struct profile *profile, const struct shape *shape, int64_t rank)
{
    profile_add(profile, ROWS_SAMPLING,
                &(struct sampling_row){SAMPLE_NS, "cpu", 1, NULL, UNKNOWN, 0, UNKNOWN});
    add_frame(profile, UNKNOWN, AT_MAIN);
    int64_t paths = shape->paths ? shape->paths : 1;
    for (int64_t path = 0; path < paths; path++) {
        int64_t caller = shape->paths ? add_own_path(profile, shape, rank, path) : main_stack();
        for (int64_t step = 0; step < shape->sites / 2; step++) {
            int64_t stack =
                add_frame(profile, caller, hot_offset(shape, (rank + step) % shape->sites));
            profile_add(profile, ROWS_SAMPLES,
                        &(struct sample_row){stack, "useful", MODULE, AT_REGION, rank, 0, 1,
                                             SAMPLE_NS / paths, 0, 0, UNKNOWN});
        }
    }
}

void constructed_add_thread(struct profile *profile, const struct thread_row *thread,
                            const wide_int state_ns[TIME_STATE_COUNT])
{
    profile_add(profile, ROWS_THREADS, thread);
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        struct thread_state_row row =
            thread_state_row_of(thread->rank, thread->thread, state, state_ns[state]);
        if (row.time_ns)
            profile_add(profile, ROWS_THREAD_STATES, &row);
    }
}

static void add_thread(struct profile *profile, const struct shape *shape, int64_t rank,
                       int64_t thread, int64_t mpi_ns)
{
    int64_t wait_ns = 1000 * varied(shape, rank, shape->sites + thread);
    int64_t idle_ns = thread == 0 ? 0 : mpi_ns;
    int64_t useful_ns = wall_ns(shape) - mpi_ns - wait_ns;
    constructed_add_thread(profile,
                           &(struct thread_row){rank, thread, thread == 0 ? "main" : "openmp",
                                                .cpu_ns = useful_ns, .cores = "0-3"},
                           (wide_int[TIME_STATE_COUNT]){[THREAD_USEFUL] = useful_ns,
                                                        [THREAD_MPI] = mpi_ns - idle_ns,
                                                        [THREAD_OPENMP_WAIT] = wait_ns,
                                                        [THREAD_IDLE] = idle_ns});
    profile_add(profile, ROWS_CONSTRUCTS,
                &(struct construct_row){
                    "parallel", MODULE, AT_REGION, rank, thread, .region_offset = UNKNOWN,
                    .count = thread == 0, .time_ns = useful_ns + wait_ns, .work_ns = useful_ns,
                    .wait_ns = wait_ns, .closing_wait_ns = wait_ns, .named_region = UNKNOWN});
    profile_add(profile, ROWS_OPENMP_THREADS,
                &(struct openmp_thread_row){rank, thread, .imbalance_ns = wait_ns,
                                            .in_regions_ns = thread ? 0 : useful_ns + wait_ns});
}

void constructed_add_locations(struct profile *profile, const struct shape *shape)
{
    profile_add(profile, ROWS_LOCATIONS,
                &(struct location_row){MODULE, AT_REGION, "compute", "/src/compute.c", .line = 1});
    for (int64_t site = 0; site < shape->sites; site++)
        profile_add(profile, ROWS_LOCATIONS,
                    &(struct location_row){MODULE, offset_of(site), "exchange", "/src/exchange.c",
                                           .line = 1 + site - (site % 16 == 15)});
}

void constructed_add_frames(struct profile *profile, const struct shape *shape)
{
    profile_add(profile, ROWS_FRAMES,
                &(struct frame_row){MODULE, AT_MAIN, 0, "main", "/src/main.c", "/src/main.c", 1});
    for (int64_t instruction = 0; instruction < shape->sites; instruction++)
        profile_add(profile, ROWS_FRAMES,
                    &(struct frame_row){MODULE, hot_offset(shape, instruction), 0, "compute",
                                        "/src/compute.c", "/src/compute.c", 2 + instruction / 4});
}

void constructed_add_threads(struct profile *profile, const struct shape *shape, int64_t rank)
{
    char host[32];
    snprintf(host, sizeof host, "node%" PRId64, rank / RANKS_PER_HOST);
    profile_add(profile, ROWS_RANKS,
                &(struct rank_row){rank, host, 1000 + rank, "./solver input", wall_ns(shape),
                                   .peak_rss_bytes = varied(shape, rank, 0) << 20});
    int64_t mpi_ns = all_sites_ns(shape, rank);
    for (int64_t thread = 0; thread < shape->threads; thread++)
        add_thread(profile, shape, rank, thread, mpi_ns);
}

void constructed_add_names(struct profile *profile, const struct shape *shape, int64_t rank)
{
    profile_add(profile, ROWS_JOB, &(struct job_row){.ranks = shape->ranks, .end = "finalize"});
    profile_add(profile, ROWS_SOURCES, &(struct source_row){"mpi", "measured", NULL, 1});
    profile_add(profile, ROWS_MODULES, &(struct module_row){MODULE, .path = "/bin/solver"});
    constructed_add_threads(profile, shape, rank);
    char own[32];
    snprintf(own, sizeof own, "part.%06" PRId64, rank);
    profile_add(profile, ROWS_MPI_FILES, &(struct mpi_file_row){own, rank, 0, 0, 0, 1, 80, 1000});
    profile_add(profile, ROWS_MPI_COMMUNICATORS,
                &(struct mpi_communicator_row){own, 1, NULL, UNKNOWN, rank, 1, 0, 0, 0});
}

void constructed_add_rank(struct profile *profile, const struct shape *shape, int64_t rank)
{
    constructed_add_names(profile, shape, rank);
    for (int64_t site = 0; site < shape->sites; site++)
        add_site(profile, shape, rank, site);
    add_samples(profile, shape, rank);
    for (int64_t step = 1; step <= CONSTRUCTED_PARTNERS; step++)
        profile_add(profile, ROWS_MPI_PAIRS,
                    &(struct mpi_pair_row){rank, (rank + step * step) % shape->ranks, CALLS, 80});
    profile_add(profile, ROWS_MPI_COMMUNICATORS,
                &(struct mpi_communicator_row){"MPI_COMM_WORLD", shape->ranks, NULL, UNKNOWN, rank,
                                               CALLS, all_sites_ns(shape, rank), 80, 80});
}

void profile_fold(struct profile *profile, uint64_t detail_ranks)
{
    struct outliers outliers = {0};
    outliers_add(&outliers, profile);
    struct listed_ranks listed = outliers_list(&outliers, detail_ranks);
    profile_fold_unlisted(profile, &listed, profile);
    profile_cap_names(profile);
}
