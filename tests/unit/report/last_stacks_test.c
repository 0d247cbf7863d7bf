#include "common/profile/registry.h"
#include "common/sources/last_stacks/rows.h"
#include "tests/programs/scale/constructed.h"
#include "tests/unit/report/sampled.h"
#include "tests/unit/unit.h"

enum { MAIN = 0x1000, SOLVE, RECV, RECV_AGAIN, LOOP, LOOP_LATER, FIRST_OTHER };

static struct profile profile;

static void begin_job(int64_t ranks)
{
    profile_init(&profile);
    profile_add(&profile, ROWS_JOB, &(struct job_row){.ranks = ranks, .end = END_INCOMPLETE});
    profile_add(&profile, ROWS_MODULES,
                &(struct module_row){EXAMPLE_MODULE, .path = "/bin/solver"});
    for (int64_t rank = 0; rank < ranks; rank++) {
        profile_add(&profile, ROWS_RANKS,
                    &(struct rank_row){rank, "node", rank, "solver", SECOND, .init_ns = 1});
        profile_add(&profile, ROWS_THREADS, &(struct thread_row){rank, 0, .role = "main"});
    }
    sampled_add_stack(&profile, MAIN, UNKNOWN, "main", "/src/main.c", 9);
    sampled_add_stack(&profile, SOLVE, MAIN, "solve", "/src/cg.c", 20);
    sampled_add_stack(&profile, RECV, SOLVE, "halo", "/src/halo.c", 88);
    sampled_add_stack(&profile, RECV_AGAIN, SOLVE, "halo", "/src/halo.c", 88);
    sampled_add_stack(&profile, LOOP, SOLVE, "newton", "/src/cg.c", 5);
    sampled_add_stack(&profile, LOOP_LATER, SOLVE, "newton", "/src/cg.c", 7);
}

static void add_waiting(int64_t rank, int64_t stack)
{
    profile_add(&profile, ROWS_LAST_STACKS,
                &(struct last_stack_row){rank, 0, stack, "mpi", .detail = "MPI_Recv"});
}

static void add_running(int64_t rank, int64_t stack, int64_t old_s)
{
    profile_add(&profile, ROWS_LAST_STACKS,
                &(struct last_stack_row){rank, 0, stack, "compute", NULL, old_s > 0,
                                         .age_ns = (int64_t)(old_s * SECOND)});
}

static const char *summary(void)
{
    return example_summary(&profile, (struct text_options){0});
}

TEST(ranks_are_grouped_by_line_and_in_a_loop_by_function)
{
    begin_job(7);
    add_running(1, LOOP_LATER, 0);
    add_running(2, LOOP, 0);
    add_running(6, LOOP, 3);
    for (int64_t rank = 3; rank <= 5; rank++)
        add_waiting(rank, rank % 2 ? RECV : RECV_AGAIN);
    add_waiting(0, RECV);
    CU_ASSERT_PTR_NOT_NULL(strstr(summary(),
                                  "Call stacks\n"
                                  "  ranks 0-6: main (main.c:9) > solve (cg.c:20)\n"
                                  "    ranks 1-2, 6: newton (cg.c:5-7)\n"
                                  "      rank 6: running, as of 3.00 s earlier\n"
                                  "      ranks 1-2: running\n"
                                  "    ranks 0, 3-5: halo (halo.c:88), inside MPI_Recv\n"));
}

/* One rank runs, a thousand wait on lines of their own, and the rest on one. */
static void build_large_job(void)
{
    enum { RANKS = 100000, ODD_RANK = 77777, FIRST_SCATTERED = 99000 };
    begin_job(RANKS);
    for (int64_t rank = 0; rank < RANKS; rank++) {
        int64_t own = FIRST_OTHER + rank;
        if (rank >= FIRST_SCATTERED)
            sampled_add_stack(&profile, own, SOLVE, "halo", "/src/halo.c", rank);
        if (rank == ODD_RANK)
            add_running(rank, LOOP, 0);
        else
            add_waiting(rank, rank >= FIRST_SCATTERED ? own : RECV);
    }
    profile_normalize(&profile);
}

TEST(a_large_job_shows_its_odd_rank_and_its_largest_group_in_a_few_lines)
{
    build_large_job();
    CU_ASSERT_PTR_NOT_NULL(
        strstr(summary(), "  ranks 0-99999: main (main.c:9) > solve (cg.c:20)\n"
                          "    rank 77777: newton (cg.c:5), running\n"
                          "    rank 99000: halo (halo.c:99000), inside MPI_Recv\n"
                          "    rank 99001: halo (halo.c:99001), inside MPI_Recv\n"
                          "    ranks 0-77776, 77778-98999: halo (halo.c:88), inside MPI_Recv\n"
                          "  and 998 more ranks with 998 other stacks, which --all shows\n"));
}

TEST(folded_ranks_keep_their_stacks)
{
    build_large_job();
    profile_fold(&profile, 1);
    CU_ASSERT(profile.sets[ROWS_LAST_STACKS].count < 1100);
    const char *text = summary();
    CU_ASSERT(says(text, "1 folded rank: newton (cg.c:5), running"));
    CU_ASSERT(says(text, "ranks 0 and 98,998 more: halo (halo.c:88), inside MPI_Recv"));
}
