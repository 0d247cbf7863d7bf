#include "report/findings/findings.h"
#include "tests/unit/report/constructed.h"
#include "tests/unit/unit.h"

#include <string.h>

/* One rank's ten calls of MPI_File_write_all, in seconds. */
struct writes {
    double time, system, lead;
    double shortest; /* a tenth of the time, unless given */
    int line;        /* 12 unless given */
};

static void build_writes_of(int ranks, struct writes first, struct writes rest)
{
    static const char name[] = "MPI_File_write_all";
    build_job(ranks, 1);
    for (int rank = 0; rank < ranks; rank++) {
        struct writes own = rank ? rest : first;
        int line = own.line ? own.line : 12;
        build_calls((struct calls){name, line, rank, own.time, .manner = "short"});
        profile_add(&built.profile, ROWS_MPI_FILE_WAITS,
                    &(struct mpi_file_wait_row){
                        name, EXAMPLE_MODULE, line, rank, UNKNOWN, .peer = 0, .size = ranks,
                        .min_ns = (int64_t)((own.shortest ? own.shortest : own.time / 10) * 1e9),
                        .calls = 10, .time_ns = (int64_t)(own.time * 1e9),
                        .system_ns = (int64_t)(own.system * 1e9),
                        .lead_ns = (int64_t)(own.lead * 1e9)});
    }
}

static void build_writes(struct writes first, struct writes second)
{
    build_writes_of(2, first, second);
}

TEST(a_rank_that_is_late_for_a_write_is_no_slow_disk)
{
    build_writes((struct writes){.time = 4.1, .system = 0.1, .lead = 5.9},
                 (struct writes){.time = 0.1, .system = 0.1, .lead = 9.9});
    CU_ASSERT(finds(0, 1, (struct expected){"collective_imbalance", 12, 1, 4, 2, "Rank 0 waits"}));
}

TEST(lateness_and_a_slow_disk_at_one_site_are_two_findings)
{
    build_writes((struct writes){.time = 5, .system = 1, .lead = 5},
                 (struct writes){.time = 1, .system = 1, .lead = 9});
    CU_ASSERT(finds(0, 2, (struct expected){"collective_imbalance", 12, 1, 4, 2, NULL}));
    CU_ASSERT(finds(1, 2, (struct expected){"slow_io", 12, 0, 2, 1, "4.00 s of it is waiting"}));
}

TEST(an_aggregator_s_writing_is_no_waiting)
{
    /* The other rank stays for it; leaves at once; and leaves to work while it goes on. */
    const struct writes others[] = {{.time = 4, .system = 0, .lead = 6},
                                    {.time = 0.1, .system = 0, .lead = 6},
                                    {.time = 0.1, .system = 0, .lead = 9.9}};
    for (size_t index = 0; index < COUNT_OF(others); index++) {
        build_writes((struct writes){.time = 4, .system = 4, .lead = 6}, others[index]);
        CU_ASSERT(built_analysis()->mpi_wait_ns == 0 &&
                  strcmp(built_analysis()->findings->items->kind, "slow_io") == 0);
    }
}

TEST(nor_is_it_where_the_file_system_is_not_seen)
{
    build_writes((struct writes){.time = 4, .system = 0, .lead = 6},
                 (struct writes){.time = 0.1, .system = 0, .lead = 6});
    build_calls((struct calls){"MPI_Barrier", 20, 0, 1e-5, .peer = ALL});
    build_calls((struct calls){"MPI_Barrier", 20, 1, 3.9, .peer = ALL});
    const struct call_summary *site = built_analysis()->sites.items;
    CU_ASSERT(site->key->place.line == 12 && site->wait_ns < SECOND / 1000);
}

TEST(a_call_that_ends_before_the_late_rank_comes_has_not_waited)
{
    build_writes((struct writes){.time = 1, .system = 0.1, .lead = 2},
                 (struct writes){.time = 0.2, .system = 0.1, .lead = 9.8});
    built.ranks[0].wall_ns = 3 * SECOND;
    CU_ASSERT(built_analysis()->mpi_wait_ns == 0);
}

TEST(ranks_may_take_turns_to_be_late_for_a_write)
{
    struct writes each = {.time = 3, .system = 0.05, .lead = 7, .shortest = 0.005};
    build_writes(each, each);
    CU_ASSERT(is_near(built_analysis()->mpi_wait_ns, 2 * 2.9));
    /* A disk that is slow only now and then. */
    each.system = 2.9;
    build_writes(each, each);
    CU_ASSERT(built_analysis()->mpi_wait_ns == 0);
}

TEST(ranks_that_take_turns_each_wait_for_all_the_others)
{
    struct writes each = {.time = 7.5, .system = 0.05, .lead = 2.5, .shortest = 0.005};
    build_writes_of(4, each, each);
    CU_ASSERT(is_near(built_analysis()->mpi_wait_ns, 4 * 7.4));
}

TEST(the_late_rank_may_write_from_another_line)
{
    build_writes((struct writes){.time = 4.1, .system = 0.1, .lead = 5.9},
                 (struct writes){.time = 0.1, .system = 0.1, .lead = 9.9, .line = 14});
    CU_ASSERT(is_near(built_analysis()->mpi_wait_ns, 4));
}
