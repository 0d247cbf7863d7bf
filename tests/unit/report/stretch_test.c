#include "common/sources/io/rows.h"
#include "tests/unit/report/stepped.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { KINDS = 3 };

/* Ranks work, sleep, write and meet at random, at several lines. */
static void act_at_random(uint64_t seed)
{
    int ranks = 1 + (int)(seed % 4);
    int64_t work[KINDS], other[KINDS];
    stepped_begin(ranks, seed);
    for (int kind = 0; kind < KINDS; kind++) {
        other[kind] = stepped_stack(UNKNOWN, "main", 10 + kind);
        work[kind] = stepped_stack(other[kind], (const char *[]){"f", "g", "h"}[kind], 20 + kind);
    }
    stepped_share_cores(seed % 2 ? 0.2 : 0);
    for (int step = 0; step < 60; step++) {
        int kind = (int)(KINDS * stepped_random()), rank = (int)(ranks * stepped_random());
        stepped_work(EVERY_RANK, work[kind], 1 + 9 * stepped_random());
        if (stepped_random() < 0.2)
            stepped_sleep(rank, other[kind], 30 * stepped_random());
        if (stepped_random() < 0.2)
            stepped_write(rank, other[kind], 1 + 30 * stepped_random(), 1000);
        stepped_meet(other[kind], 0.01);
        if (step == 30 && seed % 3 == 0)
            stepped_stop(200);
    }
    stepped_work(0, work[0], 50 * stepped_random());
}

/* The last is the end of the run. */
static size_t cut_at_random(int64_t unit_ns, int64_t cuts_ns[MOST_BINS])
{
    const struct timeline *timeline = &stepped_analysis()->timeline;
    size_t count = 1;
    for (cuts_ns[0] = 0; cuts_ns[count - 1] < timeline->end_ns; count++) {
        double ns = (double)timeline->bin_ns * (1 + 80 * stepped_random());
        cuts_ns[count] = cuts_ns[count - 1] + (1 + (int64_t)ns / unit_ns) * unit_ns;
    }
    return count;
}

TEST(the_states_of_stretches_that_partition_a_run_sum_to_it)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        act_at_random(seed);
        const struct job_summary *whole = &stepped_analysis()->job;
        struct time_split sums[4] = {0};
        int64_t cuts_ns[MOST_BINS];
        for (size_t cut = 1, count = cut_at_random(1, cuts_ns); cut < count; cut++) {
            const struct analysis *part = stepped_stretch(cuts_ns[cut - 1], cuts_ns[cut]);
            for (size_t rank = 0; part && rank < whole->rank_count; rank++)
                time_split_add(&sums[rank], &part->job.ranks[rank].time);
            if (!part || part->efficiency.factors[EFFICIENCY_PARALLEL] < 0)
                continue;
            CU_ASSERT_DOUBLE_EQUAL(part->efficiency.factors[EFFICIENCY_PARALLEL],
                                   (double)part->job.time.state_ns[THREAD_USEFUL] /
                                       (double)(part->job.wall_ns * part->job.present_ranks),
                                   1e-9);
        }
        for (size_t rank = 0; rank < whole->rank_count; rank++)
            CU_ASSERT(memcmp(sums[rank].state_ns, whole->ranks[rank].time.state_ns,
                             sizeof sums->state_ns) == 0);
    }
}

struct by_line {
    wide_int calls[KINDS], mpi_ns[KINDS], bytes[KINDS], work_ns[KINDS], io_ns[KINDS];
};

static void add_lines(struct by_line *sums, const struct analysis *analysis)
{
    for (size_t index = 0; index < analysis->sites.count; index++) {
        const struct call_summary *site = &analysis->sites.items[index];
        sums->calls[site->key->place.line - 10] += site->sum.calls;
        sums->mpi_ns[site->key->place.line - 10] += site->sum.time_ns;
        sums->bytes[site->key->place.line - 10] += site->sum.bytes_sent;
    }
    for (size_t index = 0; index < analysis->samples.lines.count_sampled; index++) {
        const struct hotspot *hot = analysis->samples.lines.items[index];
        sums->work_ns[hot->line->number - 20] += hot->figures.self.time_ns;
    }
    FOR_EACH_ROW (io_site_row, row, analysis->profile, ROWS_IO_SITES)
        sums->io_ns[row->offset - 10] += row->time_ns;
}

TEST(so_do_their_sites_and_code_if_they_are_whole_coarse_bins)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        act_at_random(seed);
        struct by_line whole = {0}, sums = {0};
        add_lines(&whole, stepped_analysis());
        int64_t cuts_ns[MOST_BINS], unit_ns = coarse_bin_ns(&stepped_analysis()->timeline);
        for (size_t cut = 1, count = cut_at_random(unit_ns, cuts_ns); cut < count; cut++) {
            const struct analysis *part = stepped_stretch(cuts_ns[cut - 1], cuts_ns[cut]);
            if (part)
                add_lines(&sums, part);
        }
        CU_ASSERT(whole.calls[0] > 0 && whole.work_ns[0] > 0);
        CU_ASSERT(memcmp(&sums, &whole, sizeof whole) == 0);
    }
}

TEST(what_is_not_kept_by_time_is_unknown)
{
    act_at_random(1);
    const struct analysis *part = stepped_sites_of_stretch(SECOND / 10, SECOND / 2);
    CU_ASSERT(example_cell(part, "mpi.sites", 0, "time_s").number > 0);
    CU_ASSERT(example_cell(part, "mpi.sites", 0, "max_s").number == UNKNOWN);
    CU_ASSERT(example_cell(part, "threads", 0, "cpu_s").number == UNKNOWN);
    CU_ASSERT(example_cell(part, "samples.functions", 0, "samples").number == UNKNOWN);
    CU_ASSERT(says(text_of(part), "A stretch has only what is kept by time"));
}

TEST(a_stretch_with_nothing_in_it_is_refused)
{
    stepped_begin(1, 0);
    int64_t line = stepped_stack(UNKNOWN, "main", 10);
    stepped_work(0, line, 300);
    stepped_stop(400);
    stepped_work(0, line, 300);
    CU_ASSERT(!stepped_stretch(SECOND * 4 / 10, SECOND * 6 / 10));
    CU_ASSERT(!stepped_stretch(SECOND, 2 * SECOND));
    CU_ASSERT(stepped_stretch(0, 2 * SECOND) == stepped_analysis());
    CU_ASSERT(stepped_stretch(1, 2)->job.wall_ns == stepped_analysis()->timeline.bin_ns);
    CU_ASSERT(says(text_of(stepped_stretch(0, SECOND / 2)), "Only 300 ms of the stretch's"));
}

/* Rank 1 waits for rank 0 in a library, which that line of main() calls. */
static void solve_at(int line, int steps, double late_ms)
{
    int64_t solve = stepped_stack(stepped_stack(UNKNOWN, "main", line), "KSPSolve", 0);
    int64_t work = stepped_stack(solve, "MatMult", 0), meet = stepped_stack(solve, "VecNorm", 0);
    for (int step = 0; step < steps; step++) {
        stepped_work(EVERY_RANK, work, 10 - late_ms);
        stepped_work(0, work, late_ms);
        stepped_meet(meet, 0.01);
    }
}

static bool has_one_wait_at(const struct analysis *analysis, int64_t line)
{
    const struct finding *wait = finding_of_kind(analysis, "collective_imbalance");
    return wait && analysis->findings->count == 1 && wait->place.line == line &&
           wait->cause_rank == 0 && (line == UNKNOWN || strcmp(wait->entry, "KSPSolve") == 0);
}

TEST(a_librarys_site_is_at_the_line_that_called_it_then)
{
    stepped_begin(2, 0);
    solve_at(18, 60, 6);
    int64_t change_ns = stepped_now_ns();
    solve_at(30, 60, 6);
    CU_ASSERT(has_one_wait_at(stepped_sites_of_stretch(0, change_ns), 18));
    CU_ASSERT(has_one_wait_at(stepped_sites_of_stretch(change_ns, INT64_MAX), 30));
    CU_ASSERT(has_one_wait_at(
        stepped_sites_of_stretch(change_ns + SECOND / 5, change_ns + SECOND / 3), 30));
}

TEST(but_at_neither_of_two_lines_that_may_both_have)
{
    stepped_begin(2, 0);
    for (int turn = 0; turn < 6; turn++) {
        solve_at(18, 5, turn < 3 ? 6 : 0);
        solve_at(30, 5, turn < 3 ? 0 : 7);
    }
    const struct analysis *part = stepped_sites_of_stretch(0, stepped_now_ns() / 2);
    REQUIRE(has_one_wait_at(part, UNKNOWN));
    CU_ASSERT(part->findings->items->cause_place.line == 18);
}

TEST(and_at_both_if_the_stretch_has_all_of_their_time)
{
    stepped_begin(2, 0);
    solve_at(12, 40, 6);
    int64_t change_ns = stepped_now_ns();
    for (int turn = 0; turn < 6; turn++) {
        solve_at(18, 5, 6);
        solve_at(30, 5, 3);
    }
    const struct findings *findings = stepped_sites_of_stretch(change_ns, INT64_MAX)->findings;
    REQUIRE(findings->count == 1);
    CU_ASSERT(findings->items->place.line == 18 && says(findings->items->parts[PART_COST], ":30)"));
    CU_ASSERT_DOUBLE_EQUAL((double)findings->items->cost_ns / 1e6, 6 * 5 * (6 + 3), 10);
}

TEST(a_stretch_of_one_long_write_is_at_its_line_though_no_work_is)
{
    stepped_begin(1, 0);
    int64_t run = stepped_stack(UNKNOWN, "main", 10);
    int64_t work = stepped_stack(run, "simulate", 20);
    int64_t save = stepped_stack(stepped_stack(stepped_stack(run, "simulate", 21), "H5Dwrite", 0),
                                 "H5FD_write", 0);
    stepped_work(0, work, 500);
    stepped_write(0, save, 500, 1 << 20);
    stepped_work(0, work, 500);
    const struct finding *io =
        finding_of_kind(stepped_sites_of_stretch(SECOND * 55 / 100, SECOND * 95 / 100), "file_io");
    CU_ASSERT(io && io->place.line == 21 && strcmp(io->entry, "H5Dwrite") == 0);
}

TEST(a_wait_under_a_library_says_when_it_was)
{
    stepped_begin(2, 0);
    solve_at(18, 60, 0);
    int64_t change_ns = stepped_now_ns();
    solve_at(18, 30, 6);
    /* More time in MPI, and at another place. */
    int64_t meet = stepped_stack(UNKNOWN, "main", 40);
    for (int step = 0; step < 30; step++)
        stepped_meet(meet, 10);
    const struct finding *wait = finding_of_kind(stepped_analysis(), "collective_imbalance");
    REQUIRE(wait && wait->place.line == 18);
    CU_ASSERT_DOUBLE_EQUAL((double)wait->from_ns, (double)change_ns,
                           2 * (double)stepped_analysis()->timeline.bin_ns);
}

TEST(sleep_is_at_its_line)
{
    stepped_begin(1, 0);
    int64_t work = stepped_stack(UNKNOWN, "main", 10), nap = stepped_stack(UNKNOWN, "main", 11);
    for (int step = 0; step < 100; step++) {
        stepped_work(0, work, 5);
        stepped_sleep(0, nap, 5);
    }
    const struct analysis *part = stepped_sites_of_stretch(SECOND / 2, SECOND * 3 / 4);
    const struct finding *sleep = finding_of_kind(part, "blocked");
    CU_ASSERT(sleep && sleep->place.line == 11);
}

TEST(a_stretch_has_its_part_of_the_slowdown)
{
    stepped_begin(2, 0);
    int64_t work = stepped_stack(UNKNOWN, "main", 10), meet = stepped_stack(UNKNOWN, "main", 11);
    for (int step = 0; step < 200; step++) {
        stepped_work(EVERY_RANK, work, step < 100 ? 4 : 16);
        stepped_meet(meet, 0.01);
    }
    CU_ASSERT(stepped_sites_of_stretch(0, SECOND * 4 / 10)->findings->count == 0);
    const struct analysis *part = stepped_sites_of_stretch(SECOND, SECOND * 3 / 2);
    const struct finding *slowdown = finding_of_kind(part, "slowdown");
    REQUIRE(slowdown && slowdown->place.line == 10);
    CU_ASSERT_DOUBLE_EQUAL((double)slowdown->gain_ns / (double)part->job.wall_ns, 0.75, 0.02);
    CU_ASSERT(says(slowdown->text, "with the steps before 0.40"));
}
