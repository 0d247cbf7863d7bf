#include "libompprof/model/task.h"
#include "libompprof/model/untied.h"
#include "tests/unit/openmp/fixture.h"

static const char parent, child;

TEST(nested_tasks_and_waits_each_keep_their_own_time)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    wait_begin(self, CONSTRUCT_BARRIER, ELSEWHERE, 0);
    task_begin(self, HERE, &parent, NULL, 10);
    wait_begin(self, CONSTRUCT_TASKWAIT, ELSEWHERE, 30);
    task_begin(self, THERE, &child, NULL, 35);
    task_end(self, &child, 75);
    wait_end(self, 77);
    task_end(self, &parent, 80);
    wait_end(self, 100);

    CU_ASSERT_EQUAL(construct_at(self, CONSTRUCT_TASK, HERE)->time_ticks, 23);
    CU_ASSERT_EQUAL(construct_at(self, CONSTRUCT_TASK, THERE)->as_task.most_run_ticks, 40);
    CU_ASSERT_EQUAL(construct_at(self, CONSTRUCT_TASKWAIT, ELSEWHERE)->time_ticks, 7);
    const struct construct_record *barrier = construct_at(self, CONSTRUCT_BARRIER, ELSEWHERE);
    CU_ASSERT(barrier->entry_wait_ticks == 30 && barrier->work_ticks == 63);
    CU_ASSERT(ticks_in(self, THREAD_USEFUL) == 63 && ticks_in(self, THREAD_OPENMP_WAIT) == 37);
}

TEST(the_end_of_a_task_that_never_began_ends_nothing)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    task_begin(self, HERE, &parent, NULL, 0);
    task_end(self, &child, 10);
    CU_ASSERT_EQUAL(self->top->kind, FRAME_TASK);
}

TEST(an_untied_task_is_one_run_even_if_it_completes_before_its_last_part_ends)
{
    struct recorder *first = fixture_recorder(THREAD_USEFUL);
    struct recorder *second = fixture_recorder(THREAD_USEFUL);
    struct untied_task *task = untied_create(first, HERE);
    REQUIRE(task);
    task_begin(first, HERE, &parent, task, 0);
    task_end(first, &parent, 10);
    task_begin(second, HERE, &parent, task, 20);
    untied_complete(first, task, 50);
    task_end(second, &parent, 50);

    const struct task_counts *counts = &construct_at(second, CONSTRUCT_TASK, HERE)->as_task;
    CU_ASSERT_EQUAL(construct_at(first, CONSTRUCT_TASK, HERE)->as_task.runs, 0);
    CU_ASSERT(counts->runs == 1 && counts->least_run_ticks == 40);
    CU_ASSERT_PTR_EQUAL(second->spare_untied, task);
}

TEST(a_creation_leaves_out_the_task_that_it_ran)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    struct construct_record *task = task_count(self, HERE, true, false);
    task_begin_creation(self, task, NULL, HERE, 100000);
    task_begin(self, HERE, &child, NULL, 100004);
    task_end(self, &child, 100054);
    task_end_creation(self, 100055);
    CU_ASSERT(task->as_task.timed_creations == 1 && task->as_task.creation_ticks == 5);
    CU_ASSERT(!task->estimated && ticks_in(self, THREAD_OPENMP_OVERHEAD) == 5);
}

TEST(only_a_short_interval_between_creations_is_a_sample)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    struct construct_record *task = task_count(self, HERE, false, false);
    task_sample_creation(self, task, 0);
    task_sample_creation(self, task, 100000);
    CU_ASSERT_EQUAL(task->as_task.timed_creations, 0);
    task_sample_creation(self, task, 100000);
    task_begin(self, HERE, &child, NULL, 100005);
    task_end(self, &child, 200000);
    task_sample_creation(self, task, 200007);
    CU_ASSERT(task->as_task.timed_creations == 1 && task->as_task.creation_ticks == 12);
    CU_ASSERT(task->estimated);
}

TEST(tasks_in_a_closing_barrier_put_off_the_shut_down)
{
    struct recorder *first = fixture_recorder(THREAD_USEFUL);
    struct recorder *worker = fixture_recorder(THREAD_IDLE);
    region_join(worker, fixture_open(first, 2, 0), 2, 0);
    region_arrive(first, 10);
    region_arrive(worker, 10);
    task_begin(worker, THERE, &child, NULL, 10);
    task_end(worker, &child, 5000);
    region_close(first, 5003);
    const struct construct_record *region = construct_at(first, CONSTRUCT_PARALLEL, HERE);
    CU_ASSERT(region->closing_wait_ticks == 4990 && region->as_region.shutdown_ticks == 3);
}
