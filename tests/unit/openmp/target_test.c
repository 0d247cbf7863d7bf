#include "libompprof/model/helper.h"
#include "libompprof/model/target_task.h"
#include "libompprof/model/wait.h"
#include "tests/unit/openmp/fixture.h"

static const char first, second;

static struct recorder *new_helper(void)
{
    struct recorder *helper = fixture_recorder(THREAD_IDLE);
    helper_enlist(helper);
    return helper;
}

static const struct target_counts *counts_at(struct recorder *self, const void *address)
{
    return &target_at(self, TARGET_REGION, address)->counts;
}

/* Its body returns at the second time. */
static void launch(struct recorder *helper, struct target_task *task, uint64_t begin_ticks,
                   uint64_t end_ticks)
{
    target_task_begin(helper, task, begin_ticks);
    target_task_note_device(task, TARGET_REGION, begin_ticks);
    target_begin(helper, TARGET_REGION, target_at(helper, TARGET_REGION, task->address),
                 begin_ticks);
    target_end(helper, end_ticks);
    target_task_leave(helper, task, end_ticks);
}

TEST(kernels_on_an_asynchronous_device_share_the_wait_for_them_once)
{
    struct recorder *host = fixture_recorder(THREAD_USEFUL), *helper = new_helper();
    struct target_task *longer = target_task_create(host, HERE, &first, false);
    struct target_task *shorter = target_task_create(host, THERE, &second, false);
    REQUIRE(longer && shorter);
    launch(helper, shorter, 10, 12);
    wait_begin(host, CONSTRUCT_TASKWAIT, ELSEWHERE, 20);
    target_tasks_watch_wait(host);
    CU_ASSERT_EQUAL(host->ledger->state, THREAD_OFFLOAD);
    launch(helper, longer, 30, 32);
    target_task_complete(helper, shorter, 50);
    target_task_complete(helper, longer, 100);
    wait_end(host, 105);

    CU_ASSERT(counts_at(helper, HERE)->time_ticks == 70 &&
              counts_at(helper, THERE)->time_ticks == 40);
    CU_ASSERT(counts_at(host, HERE)->wait_ticks == 70 && counts_at(host, THERE)->wait_ticks == 10);
    CU_ASSERT_EQUAL(counts_at(helper, HERE)->wait_ticks, 0);
    CU_ASSERT(ticks_in(host, THREAD_OFFLOAD) == 80 && ticks_in(host, THREAD_OPENMP_WAIT) == 5);
    CU_ASSERT(ticks_in(helper, THREAD_OFFLOAD) == 0 && ticks_in(helper, THREAD_USEFUL) == 0);
    CU_ASSERT_EQUAL(host->record->totals.waited_ticks[WAIT_SYNCHRONISATION], 5);
}

TEST(a_wait_that_a_kernel_outlasts_was_not_for_it)
{
    struct recorder *host = fixture_recorder(THREAD_USEFUL);
    struct target_task *task = target_task_create(host, HERE, &first, false);
    REQUIRE(task);
    struct recorder *helper = new_helper();
    launch(helper, task, 10, 12);
    wait_begin(host, CONSTRUCT_BARRIER, ELSEWHERE, 20);
    target_tasks_watch_wait(host);
    wait_end(host, 60);
    target_task_complete(helper, task, 90);

    const struct construct_record *barrier = construct_at(host, CONSTRUCT_BARRIER, ELSEWHERE);
    CU_ASSERT(barrier->entry_wait_ticks == 40 && barrier->work_ticks == 0);
    CU_ASSERT(ticks_in(host, THREAD_OFFLOAD) == 0 && ticks_in(host, THREAD_OPENMP_WAIT) == 40);
}

TEST(a_reset_inside_a_kernel_keeps_only_its_later_time)
{
    struct recorder *host = fixture_recorder(THREAD_USEFUL);
    target_begin(host, TARGET_REGION, target_at(host, TARGET_REGION, HERE), 0);
    target_note_operation(host, OPERATION_COPY_BETWEEN_DEVICES, 64, 5);
    const struct target_counts *counts = counts_at(host, HERE);
    CU_ASSERT(counts->copies == 1 && counts->bytes_to_device == 64 &&
              counts->bytes_from_device == 64);
    targets_reset(host, 30);
    target_end(host, 100);
    CU_ASSERT(counts->time_ticks == 70 && counts->wait_ticks == 70 && counts->copies == 0);
    CU_ASSERT_EQUAL(host->muting, NOT_MUTED);
}
