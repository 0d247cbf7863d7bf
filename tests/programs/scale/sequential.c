/* Merges a constructed job of any size in one process, and prints what rank 0's part cost. The
 * ranks run one after another, from the last, so each child has sent before its parent asks. The
 * arguments are RANKS THREADS SITES.
 *
 * With CONSTRUCTED_RECORD=FILE, rank 0 also saves what it receives. With CONSTRUCTED_REPLAY=FILE it
 * runs alone on that, so that the time and memory are its own, and can be measured again at once.
 *
 * A million whole ranks would take hours. With CONSTRUCTED_WHOLE=N, only the listed ranks, those
 * that send to them, and the first N under each child of rank 0 have sites. If N is at least SITES,
 * rank 0 still receives the same rows, with smaller sums. */
#include "tests/programs/scale/plain_abi.h"

#include "common/base/clock.h"
#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "libmpiprof/backend/merge/tree.h"
#include "tests/programs/scale/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* A parent takes its children's letters in the reverse of the order in which they were sent. */
static struct letter {
    int bytes;
    void *contents;
} letters[64];
static int waiting, running, ranks;
static int last_rank; /* that takes a turn */
static FILE *record, *replay;

static FILE *open_letters(const char *variable, const char *mode)
{
    FILE *stream = getenv(variable) ? fopen(getenv(variable), mode) : NULL;
    if (getenv(variable) && !stream)
        abort();
    return stream;
}

static struct letter *next_letter(void)
{
    if (waiting == 0 && (!replay || fread(&letters[waiting++].bytes, sizeof(int), 1, replay) != 1))
        abort();
    return &letters[waiting - 1];
}

// NOLINTBEGIN(misc-unused-parameters,clang-diagnostic-unused-parameter,readability-inconsistent-*)
int PMPI_Comm_rank(MPI_Comm comm, int *rank)
{
    *rank = running;
    return MPI_SUCCESS;
}

int PMPI_Comm_size(MPI_Comm comm, int *size)
{
    *size = ranks;
    return MPI_SUCCESS;
}

int PMPI_Send(const void *data, int bytes, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    letters[waiting++] = (struct letter){bytes, memcpy(malloc(bytes), data, bytes)};
    return MPI_SUCCESS;
}

int PMPI_Probe(int from, int tag, MPI_Comm comm, MPI_Status *status)
{
    return MPI_SUCCESS;
}

int PMPI_Get_count(const MPI_Status *status, MPI_Datatype type, int *bytes)
{
    *bytes = next_letter()->bytes;
    return MPI_SUCCESS;
}

int PMPI_Recv(void *data, int bytes, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Status *status)
{
    struct letter *letter = next_letter();
    size_t size = (size_t)letter->bytes;
    waiting--;
    if (replay)
        return fread(data, 1, size, replay) == size ? MPI_SUCCESS : MPI_ERR_OTHER;
    if (record && running == 0 &&
        (fwrite(&letter->bytes, sizeof letter->bytes, 1, record) != 1 ||
         fwrite(letter->contents, 1, size, record) != size))
        abort();
    memcpy(data, letter->contents, size);
    free(letter->contents);
    return MPI_SUCCESS;
}
// NOLINTEND(misc-unused-parameters,clang-diagnostic-unused-parameter,readability-inconsistent-*)

static uint64_t cpu_ns(void)
{
    return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
}

/* Rank 0 runs last, so this is left at the start of its turn. */
static uint64_t turn_start_ns;

static void take_turn(struct profile *profile, bool needs_every_row)
{
    (needs_every_row ? driver_take_profile : driver_take_names)(profile, running);
    turn_start_ns = cpu_ns();
}

static struct listed_ranks list_ranks(void)
{
    struct outliers outliers = {0};
    for (running = last_rank; running >= 0; running--) {
        struct profile profile;
        take_turn(&profile, false);
        outliers = (struct outliers){0};
        outliers_add(&outliers, &profile);
        tree_merge_outliers(&outliers, MPI_COMM_WORLD);
        profile_release(&profile);
    }
    return outliers_list(&outliers, driver_detail_ranks());
}

/* Rank 0 sends the locations, and the others read its copy. Its children, the powers of two, have
 * every place that their own children could add. */
static void share_locations(struct profile *located)
{
    for (running = last_rank; running >= 0; running--) {
        struct profile profile, places;
        take_turn(&profile, (running & (running - 1)) == 0);
        profile_init(&places);
        profile_add_places(&places, &profile);
        tree_merge(&places, MPI_COMM_WORLD);
        profile_release(&places);
        profile_release(&profile);
    }
    running = 0;
    driver_locate(located);
    tree_broadcast(located, MPI_COMM_WORLD);
    while (waiting > 0)
        free(letters[--waiting].contents);
}

static bool is_whole(const struct listed_ranks *listed)
{
    const char *whole = getenv("CONSTRUCTED_WHOLE");
    int child = 1;
    while (child <= running / 2)
        child *= 2;
    for (int step = 0; step <= CONSTRUCTED_PARTNERS; step++)
        if (rank_is_listed(listed, (running + step * step) % ranks))
            return true;
    return !whole || running - child < strtol(whole, NULL, 10);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    ranks = (int)strtol(argv[1], NULL, 10);
    record = open_letters("CONSTRUCTED_RECORD", "w");
    replay = open_letters("CONSTRUCTED_REPLAY", "r");
    last_rank = replay ? 0 : ranks - 1;
    driver_start(ranks, argv + 2);
    struct listed_ranks listed = list_ranks();
    uint64_t spent_ns = cpu_ns() - turn_start_ns;

    struct profile profile, located;
    profile_init(&located);
    share_locations(&located);
    spent_ns += cpu_ns() - turn_start_ns;

    profile_init(&profile);
    for (running = last_rank; running >= 0; running--) {
        profile_release(&profile);
        take_turn(&profile, is_whole(&listed));
        profile_fold_unlisted(&profile, &listed, &located);
        tree_merge(&profile, MPI_COMM_WORLD);
    }
    int status = driver_report(&profile);
    spent_ns += cpu_ns() - turn_start_ns;

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("cpu_s %.3f\npeak_mib %.1f\n", (double)spent_ns / NS_PER_S,
           (double)usage.ru_maxrss / 1024);
    return status;
}
