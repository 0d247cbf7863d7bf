#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/profile/state/state.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/regions/rows.h"
#include "tests/unit/core/isolated.h"

enum { MOST_BLOCKS = 4, OWNER = 5 };

static struct block blocks[MOST_BLOCKS];
static const struct block *list[MOST_BLOCKS];
static size_t block_count;
static struct profile profile;

static void add_blocks(enum record_kind kind, const void *records, size_t bytes, size_t count)
{
    size_t room = sizeof blocks->records / bytes;
    for (size_t first = 0; first < count; first += room) {
        struct block *block = &blocks[block_count];
        size_t taken = min_u64(count - first, room);
        *block = (struct block){kind, OWNER, (uint32_t)bytes, (uint32_t)taken, {0}};
        memcpy(block->records, (const char *)records + first * bytes, bytes * taken);
        list[block_count++] = block;
    }
}

#define ADD_BLOCK(kind, records) add_blocks(kind, records, sizeof *(records), COUNT_OF(records))

/* Rank 3 of 4, measured for 1,000 ticks of half a nanosecond. */
static void begin_state(void)
{
    static const struct process_record process[] = {
        {STATE_MAGIC, .rank = 3, .ranks = 4, .first_mark = {100, 7000}, .last_mark = {2100, 8000},
         .run_start_ticks = 500, .run_end_ticks = 1500, .init_ticks = 80, .end = "finalize"}};
    block_count = 0;
    ADD_BLOCK(RECORD_PROCESS, process);
}

static const void *read_rows(enum row_kind kind, size_t expected)
{
    profile_init(&profile);
    CU_ASSERT(profile_add_state(&profile, list, block_count));
    profile_normalize(&profile);
    return profile.sets[kind].count == expected ? profile.sets[kind].rows : NULL;
}

static wide_int region_state_ns(int64_t thread, int64_t region, int state)
{
    struct thread_state_row keys = thread_state_row_of(3, thread, state, 0);
    keys.named_region = region;
    const struct thread_state_row *row = profile_find(&profile, ROWS_THREAD_STATES, &keys);
    return row ? row->time_ns : 0;
}

static wide_int state_ns(int64_t thread, int state)
{
    return region_state_ns(thread, UNKNOWN, state);
}

TEST(blocks_that_do_not_begin_with_a_process_are_refused)
{
    begin_state();
    profile_init(&profile);
    CU_ASSERT_FALSE(profile_add_state(&profile, list, 0));
    blocks[0].records[0] = 'x';
    CU_ASSERT_FALSE(profile_add_state(&profile, list, 1));
    CU_ASSERT_EQUAL(profile.sets[ROWS_JOB].count, 0);
}

TEST(what_a_process_did_not_measure_is_unknown)
{
    begin_state();
    const struct rank_row *rank = read_rows(ROWS_RANKS, 1);
    REQUIRE(rank);
    CU_ASSERT(rank->rank == 3 && rank->wall_ns == 500 && rank->init_ns == 40);
    CU_ASSERT(rank->finalize_ns == UNKNOWN && !rank->host);
    profile_release(&profile);
}

TEST(only_a_worker_is_idle_while_it_does_not_exist)
{
    static const struct thread_record threads[] = {
        {.at_run_start_ticks = {300, 100}, .at_run_end_ticks = {900, 500}, .role = ROLE_MAIN},
        {.at_run_end_ticks = {200, 0, 40, 20, [THREAD_IDLE] = 100, [THREAD_ABSENT] = 300},
         .number = 1,
         .role = ROLE_OPENMP},
        {.at_run_end_ticks = {200, [THREAD_ABSENT] = 300}, .number = 2, .role = ROLE_APPLICATION},
    };
    begin_state();
    ADD_BLOCK(RECORD_THREAD, threads);
    const struct thread_row *row = read_rows(ROWS_THREADS, 3);
    REQUIRE(row);
    CU_ASSERT(state_ns(0, THREAD_USEFUL) == 300 && state_ns(0, THREAD_MPI) == 200 &&
              state_ns(0, THREAD_IDLE) == 0);
    CU_ASSERT(state_ns(1, THREAD_OPENMP_WAIT) == 20 && state_ns(1, THREAD_OPENMP_OVERHEAD) == 10);
    CU_ASSERT_EQUAL(state_ns(1, THREAD_IDLE), 500 - 100 - 20 - 10);
    CU_ASSERT(state_ns(2, THREAD_USEFUL) == 100 && state_ns(2, THREAD_IDLE) == 0);
    CU_ASSERT_STRING_EQUAL(row[1].role, "openmp");
    profile_release(&profile);
}

TEST(seeded_ledgers_give_states_that_sum_to_the_measured_time)
{
    for (uint64_t run = 0; run < 200; run++) {
        static struct thread_record thread[1];
        uint64_t seed = run, left_ns = 500, *ticks = thread->at_run_end_ticks;
        for (int state = TIME_STATE_COUNT - 1; state >= 0; state--) {
            /* The parts of useful work may add up to more than it. */
            uint64_t ns = state == THREAD_USEFUL ? left_ns : seeded_below(&seed, left_ns / 2 + 1);
            left_ns -= state_is_off_cpu(state) ? 0 : ns;
            thread->at_run_start_ticks[state] = seeded_below(&seed, 1000);
            ticks[state] = thread->at_run_start_ticks[state] + 2 * ns;
        }
        begin_state();
        ADD_BLOCK(RECORD_THREAD, thread);
        REQUIRE(read_rows(ROWS_THREADS, 1));
        wide_int sum_ns = 0;
        for (int state = 0; state < TIME_STATE_COUNT; state++)
            sum_ns += state_ns(0, state);
        CU_ASSERT_EQUAL(sum_ns, 500);
        CU_ASSERT_EQUAL(2 * state_ns(0, THREAD_IO),
                        ticks[THREAD_IO] - thread->at_run_start_ticks[THREAD_IO]);
        profile_release(&profile);
    }
}

TEST(a_threads_time_is_divided_among_its_regions_and_never_exceeded)
{
    static const struct thread_record threads[] = {
        {.at_run_end_ticks = {600, 400}, .number = OWNER}};
    static const struct named_region_record regions[] = {{.region = 7, .ticks = {200, 300}},
                                                         {.region = 8, .ticks = {100, 120}}};
    begin_state();
    ADD_BLOCK(RECORD_THREAD, threads);
    ADD_BLOCK(RECORD_NAMED_REGION, regions);
    REQUIRE(read_rows(ROWS_THREAD_STATES, 5));
    CU_ASSERT_EQUAL(region_state_ns(OWNER, 7, THREAD_USEFUL), 100);
    CU_ASSERT_EQUAL(region_state_ns(OWNER, 8, THREAD_USEFUL), 50);
    CU_ASSERT_EQUAL(state_ns(OWNER, THREAD_USEFUL), 150);
    CU_ASSERT_EQUAL(region_state_ns(OWNER, 7, THREAD_MPI) + region_state_ns(OWNER, 8, THREAD_MPI),
                    200);
    profile_release(&profile);
}

TEST(sites_find_modules_in_later_blocks)
{
    static const struct mpi_site_record sites[] = {
        {.label = {"MPI_A", {64, 1}}, .timing = {9, 0, 4, 200, 10, 60}, .bytes = {7, 11}},
        {.label = {"MPI_B", {32, 2}}, .timing = {.calls = 1}},
        {.label = {"MPI_C", {16, 0}}, .bytes = {0, 1}},
        {.label = {"MPI_D", {8, 1}}}, /* reset, or called only while the profile was stopped */
        {.timing = {.calls = 1}},     /* not labelled yet */
    };
    static const struct module_record modules[] = {{1, "ab12", "/app"}, {2, "", "/lib.so"}};
    begin_state();
    ADD_BLOCK(RECORD_MPI_SITE, sites);
    ADD_BLOCK(RECORD_MODULE, modules);
    const struct mpi_call_row *row = read_rows(ROWS_MPI_CALLS, 3);
    REQUIRE(row);
    CU_ASSERT_STRING_EQUAL(row->module, "ab12");
    CU_ASSERT(row->offset == 64 && row->rank == 3 && row->thread == OWNER);
    CU_ASSERT(row->calls == 9 && row->timed_calls == 4 && row->time_ns == 100);
    CU_ASSERT(row->min_ns == 5 && row->max_ns == 30);
    CU_ASSERT(row->bytes_sent == 7 && row->bytes_received == 11);
    CU_ASSERT_STRING_EQUAL(row[1].module, "/lib.so");
    CU_ASSERT(row[1].min_ns == UNKNOWN && row[1].max_ns == UNKNOWN);
    CU_ASSERT(!row[2].module && row[2].offset == UNKNOWN);
    profile_release(&profile);
}

TEST(each_bar_that_has_messages_gives_a_row)
{
    static const struct mpi_site_record sites[] = {
        {.label = {.name = "MPI_Send"}, .timing = {.calls = 9}, .messages = {2, 3, [11] = 4}}};
    begin_state();
    ADD_BLOCK(RECORD_MPI_SITE, sites);
    const struct mpi_size_row *row = read_rows(ROWS_MPI_SIZES, 3);
    REQUIRE(row);
    CU_ASSERT(row[0].least_bytes == 0 && row[1].least_bytes == 1 && row[2].least_bytes == 1024);
    CU_ASSERT(row[0].messages == 2 && row[1].messages == 3 && row[2].messages == 4);
    profile_release(&profile);
}

TEST(a_files_two_directions_make_one_row)
{
    static const struct mpi_file_record files[] = {{{2, 100, {800, 0}}, SENT, "data"},
                                                   {{3, 40, {0, 24}}, RECEIVED, "data"}};
    begin_state();
    ADD_BLOCK(RECORD_MPI_FILE, files);
    const struct mpi_file_row *row = read_rows(ROWS_MPI_FILES, 1);
    REQUIRE(row);
    CU_ASSERT(row->writes == 2 && row->write_ns == 50 && row->bytes_written == 800);
    CU_ASSERT(row->reads == 3 && row->read_ns == 20 && row->bytes_read == 24);
    profile_release(&profile);
}
