#include "tests/unit/report/constructed.h"
#include "tests/unit/report/stepped.h"
#include "tests/unit/unit.h"

static bool is_told(const char *operation, int64_t calls, const char *title, const char *advice)
{
    build_job(1, 1);
    build_sources();
    build_io(operation, 30, 0, calls, 4);
    return finds(0, 1, (struct expected){"file_io", 30, 0, 4, 4, title}) &&
           says(built_analysis()->findings->items->parts[PART_ADVICE], advice);
}

TEST(the_title_and_the_advice_follow_the_costliest_call)
{
    CU_ASSERT(is_told("write", 5000, "The program makes many small writes.", "larger blocks"));
    CU_ASSERT(is_told("read", 5000, "many small reads", "larger blocks"));
    CU_ASSERT(is_told("sync", 100, "keeps syncing", "sync only at the end"));
    CU_ASSERT(is_told("open", 5000, "keeps opening one file", "Keep the file open"));
}

TEST(what_is_done_once_is_not_to_be_done_less_often)
{
    CU_ASSERT(is_told("open", 1, "waits long for the file system", "faster file system"));
    CU_ASSERT(is_told("write", 1, "spends long writing", "faster file system"));
}

TEST(advice_on_writing_saves_no_reading)
{
    build_job(1, 1);
    build_sources();
    build_io("write", 30, 0, 5000, 4);
    build_io("read", 31, 0, 1, 2);
    CU_ASSERT(finds(0, 1, (struct expected){"file_io", 30, 0, 6, 4, "small writes"}));
}

/* 100 steps of 10 ms, in which `save` takes 10 ms more in `inner` on each rank, and rank 0 then
 * writes for 0.5 ms. */
static const struct analysis *save_with(const char *inner, int64_t bytes)
{
    stepped_begin(2, 1);
    int64_t top = stepped_stack(UNKNOWN, "main", 1), solve = stepped_stack(top, "solve", 10);
    int64_t save = stepped_stack(top, "save", 20), work = stepped_stack(save, inner, 0);
    int64_t write = stepped_stack(top, "save", 21), meeting = stepped_stack(top, "meet", 30);
    for (int step = 0; step < 100; step++) {
        stepped_work(EVERY_RANK, solve, 10);
        stepped_work(EVERY_RANK, work, 10);
        stepped_write(0, write, 0.5, bytes);
        stepped_meet(meeting, 0.002);
    }
    return stepped_analysis();
}

TEST(formatting_is_part_of_the_output_that_it_is_for)
{
    const struct findings *findings = save_with("snprintf", 1 << 20)->findings;
    REQUIRE(findings->count == 1);
    CU_ASSERT(says(findings->items->text, "Every rank formats its output as text"));
    CU_ASSERT(
        says(findings->items->text, "snprintf, called from save (job.c:20), takes about 2.00"));
    CU_ASSERT(is_near(findings->items->gain_ns, 1.05));
}

TEST(other_work_is_no_output_whatever_its_function_is_called)
{
    const struct finding *io = finding_of_kind(save_with("fft", 1 << 20), "file_io");
    CU_ASSERT(!io || io->gain_ns < SECOND / 10);
    io = finding_of_kind(save_with("snprintf", 8), "file_io");
    CU_ASSERT(!io || io->gain_ns < SECOND / 10);
}

TEST(a_function_that_holds_the_steps_is_no_output_whatever_it_is_called)
{
    stepped_begin(1, 1);
    int64_t run = stepped_stack(stepped_stack(UNKNOWN, "main", 1), "solve_and_write", 10);
    int64_t solve = stepped_stack(run, "solve", 20);
    for (int step = 0; step < 100; step++) {
        stepped_work(0, solve, 10);
        stepped_write(0, run, 8, 1 << 20);
    }
    const struct finding *io = finding_of_kind(stepped_analysis(), "file_io");
    CU_ASSERT(io && is_near(io->gain_ns, 0.8));
}

/* Rank 1 is a seventh slower in all that it does. */
TEST(a_librarys_work_on_small_files_is_io_and_so_is_most_of_its_jitter)
{
    stepped_begin(2, 1);
    int64_t top = stepped_stack(UNKNOWN, "main", 1), solve = stepped_stack(top, "solve", 10);
    int64_t save = stepped_stack(stepped_stack(top, "step", 20), "savez", 0);
    int64_t header = stepped_stack(save, "header", 0), meeting = stepped_stack(top, "meet", 30);
    for (int step = 0; step < 100; step++) {
        for (int rank = 0; rank < 2; rank++) {
            stepped_work(rank, solve, 7 + rank);
            stepped_work(rank, header, 14 + 2 * rank);
            stepped_write(rank, save, 2, 100);
        }
        stepped_meet(meeting, 0.002);
    }
    const struct findings *findings = stepped_analysis()->findings;
    REQUIRE(findings->count == 1);
    CU_ASSERT(strcmp(findings->items->kind, "file_io") == 0);
    CU_ASSERT(is_near(findings->items->gain_ns, 1.8));
}

TEST(waking_up_after_each_sync_is_no_busy_host)
{
    build_job(1, 1);
    build_sources();
    build_io("sync", 30, 0, 100, 6);
    build_no_core(0, 0, THREAD_IO, 4);
    CU_ASSERT(finds(0, 1, (struct expected){"file_io", 30, 0, 6, 6, "keeps syncing"}));
}
