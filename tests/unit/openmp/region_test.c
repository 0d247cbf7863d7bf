#include "libompprof/model/wait.h"
#include "libompprof/model/work.h"
#include "tests/unit/openmp/fixture.h"

TEST(a_workers_visit_ends_when_the_region_closed)
{
    struct recorder *first = fixture_recorder(THREAD_USEFUL);
    struct recorder *worker = fixture_recorder(THREAD_IDLE);
    struct team *team = fixture_open(first, 2, 100);
    region_join(worker, team, 2, 110);
    region_arrive(worker, 150);
    region_arrive(first, 200);
    region_close(first, 205);
    region_leave_as_worker(worker, 9000);
    ledger_switch(worker->ledger, THREAD_IDLE, 9000);

    CU_ASSERT_EQUAL(ticks_in(worker, THREAD_USEFUL), 40);
    CU_ASSERT_EQUAL(ticks_in(worker, THREAD_OPENMP_WAIT), 50);
    CU_ASSERT_EQUAL(ticks_in(worker, THREAD_OPENMP_OVERHEAD), 10 + 5);
    CU_ASSERT_EQUAL(ticks_in(worker, THREAD_IDLE), 9000 - 105);
    const struct construct_record *visit = construct_at(worker, CONSTRUCT_PARALLEL, HERE);
    CU_ASSERT(visit->count == 0 && visit->time_ticks == 105 && visit->closing_wait_ticks == 50);
    CU_ASSERT(visit->as_region.startup_ticks == 10 && visit->as_region.shutdown_ticks == 5);
    CU_ASSERT_EQUAL(visit->as_region.waited_ticks[WAIT_IMBALANCE], 50);
    const struct construct_record *opening = construct_at(first, CONSTRUCT_PARALLEL, HERE);
    CU_ASSERT(opening->count == 1 && opening->work_ticks == 100);
    CU_ASSERT_EQUAL(first->record->totals.in_regions_ticks, 105);
}

TEST(a_team_is_not_reused_while_a_worker_points_to_it)
{
    struct recorder *first = fixture_recorder(THREAD_USEFUL);
    struct recorder *worker = fixture_recorder(THREAD_IDLE);
    struct team *kept = fixture_open(first, 2, 0);
    region_join(worker, kept, 2, 0);
    region_close(first, 10);
    struct team *spare = fixture_open(first, 1, 10);
    region_close(first, 10);

    bool kept_came_back = false, spare_came_back = false;
    for (int repeat = 0; repeat < 1000; repeat++) {
        struct team *team = fixture_open(first, 1, 20);
        kept_came_back |= team == kept;
        spare_came_back |= team == spare;
        region_close(first, 20);
    }
    CU_ASSERT(spare_came_back && !kept_came_back);
}

TEST(deep_recursion_counts_its_time_once)
{
    enum { DEPTH = 200 };
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    for (uint64_t level = 0; level < DEPTH; level++)
        fixture_open(self, 1, level);
    const struct construct_record *inner = self->top->record;
    for (int level = 0; level < DEPTH; level++)
        region_close(self, 1000);
    CU_ASSERT(self->top == self->root && !self->scope.in_region);
    CU_ASSERT(inner->in_region && inner->count == DEPTH - 1 && inner->time_ticks == 999);
    CU_ASSERT_EQUAL(self->record->totals.in_regions_ticks, 1000);
}

TEST(mpi_inside_a_region_is_not_its_work)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    fixture_open(self, 1, 0);
    ledger_switch(self->ledger, THREAD_MPI, 10);
    ledger_switch(self->ledger, THREAD_USEFUL, 40);
    region_close(self, 50);
    const struct construct_record *region = construct_at(self, CONSTRUCT_PARALLEL, HERE);
    CU_ASSERT(region->work_ticks == 20 && region->as_region.states.mpi_ticks == 30);
}

TEST(a_closing_wait_is_limited_only_if_there_were_too_few_pieces)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    fixture_open(self, 4, 0);
    work_begin(self, CONSTRUCT_SECTIONS, THERE, 3, 0);
    work_end(self, 10);
    wait_begin_closing_work(self, 10);
    wait_end(self, 30);
    work_begin(self, CONSTRUCT_SECTIONS, THERE, 4, 30);
    work_end(self, 40);
    wait_begin_closing_work(self, 40);
    wait_end(self, 45);

    const struct construct_record *sections = construct_at(self, CONSTRUCT_SECTIONS, THERE);
    CU_ASSERT(sections->count == 2 && sections->time_ticks == 45 && sections->work_ticks == 20);
    CU_ASSERT_EQUAL(self->record->totals.waited_ticks[WAIT_LIMITED], 20);
    CU_ASSERT_EQUAL(self->record->totals.waited_ticks[WAIT_IMBALANCE], 5);
    CU_ASSERT(work_has_just_ended(self, 50) && !work_has_just_ended(self, 1000000));
}

TEST(a_loop_whose_end_was_not_shown_ends_at_the_next)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    work_begin(self, CONSTRUCT_LOOP, HERE, 0, 0);
    work_begin(self, CONSTRUCT_LOOP, THERE, 0, 7);
    work_end(self, 10);
    CU_ASSERT(self->top == self->root);
    CU_ASSERT_EQUAL(construct_at(self, CONSTRUCT_LOOP, HERE)->time_ticks, 7);
}

TEST(constructs_before_the_run_keep_records_of_their_own)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    const struct construct_record *before = construct_at(self, CONSTRUCT_LOOP, HERE);
    constructs_retire(self);
    CU_ASSERT(before->before_init && !construct_at(self, CONSTRUCT_LOOP, HERE)->before_init);
}

TEST(constructs_past_the_limit_share_a_record)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    for (uintptr_t address = 1; address <= MOST_SITES; address++)
        construct_at(self, CONSTRUCT_LOOP, (const void *)(address + 8));
    CU_ASSERT(construct_at(self, CONSTRUCT_LOOP, HERE) !=
              construct_at(self, CONSTRUCT_LOOP, THERE));
    CU_ASSERT(construct_at(self, CONSTRUCT_LOOP, THERE) ==
              construct_at(self, CONSTRUCT_LOOP, ELSEWHERE));
}

TEST(a_hot_regions_last_arrival_is_timed_at_intervals_and_its_sums_hold)
{
    enum { REGIONS = 2000, PERIOD = 100 };
    struct recorder *first = fixture_recorder(THREAD_USEFUL);
    struct recorder *worker = fixture_recorder(THREAD_IDLE);
    uint64_t timed = 0, imbalance_ticks = 0;
    for (uint64_t region = 0; region < REGIONS; region++) {
        uint64_t start = region * PERIOD, late = region % 50;
        struct team *team = fixture_open(first, 2, start);
        timed += team->times_arrivals;
        region_join(worker, team, 2, start);
        region_arrive(first, start + 20);
        region_arrive(worker, start + 20 + late);
        region_close(first, start + 27 + late);
        imbalance_ticks += late;
    }
    region_leave_as_worker(worker, (uint64_t)REGIONS * PERIOD);
    CU_ASSERT(timed > 1 && timed < REGIONS / 10);
    CU_ASSERT_EQUAL(ticks_in(first, THREAD_OPENMP_WAIT), imbalance_ticks);
    CU_ASSERT_EQUAL(ticks_in(worker, THREAD_OPENMP_WAIT), 0);
    CU_ASSERT_EQUAL(ticks_in(worker, THREAD_OPENMP_OVERHEAD), (uint64_t)7 * REGIONS);
}

TEST(scheduling_that_a_loop_is_too_short_for_comes_out_of_its_next_executions)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    for (uint64_t start = 1000; start < 4000; start += 1000) {
        work_begin(self, CONSTRUCT_LOOP, HERE, 0, start);
        if (start == 1000)
            work_add_scheduling(self, 250, start + 40);
        work_end(self, start + 100);
    }
    const struct construct_record *loop = construct_at(self, CONSTRUCT_LOOP, HERE);
    CU_ASSERT(loop->time_ticks == 300 && loop->work_ticks == 50);
    CU_ASSERT(loop->as_loop.scheduling_ticks == 250 && loop->estimated);
    CU_ASSERT_EQUAL(ticks_in(self, THREAD_OPENMP_OVERHEAD), 250);
    CU_ASSERT_EQUAL(ticks_in(self, THREAD_USEFUL), 3100 - 250);
}
