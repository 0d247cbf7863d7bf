#include "libompprof/model/critical.h"
#include "tests/unit/openmp/fixture.h"

static void hold(struct recorder *self, const void *address, uintptr_t mutex, uint64_t from_ticks,
                 uint64_t to_ticks)
{
    mutex_request(self, CONSTRUCT_LOCK, address, false, from_ticks);
    mutex_acquired(self, mutex, from_ticks);
    mutex_released(self, mutex, to_ticks);
}

TEST(a_failed_test_is_no_wait)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    mutex_request(self, CONSTRUCT_LOCK, HERE, true, 0);
    mutex_request(self, CONSTRUCT_LOCK, HERE, true, 100);
    mutex_acquired(self, 1, 130);
    mutex_released(self, 1, 150);
    const struct construct_record *lock = construct_at(self, CONSTRUCT_LOCK, HERE);
    CU_ASSERT(lock->count == 1 && lock->entry_wait_ticks == 30 && lock->time_ticks == 50);
    CU_ASSERT(ticks_in(self, THREAD_OPENMP_WAIT) == 30 && ticks_in(self, THREAD_USEFUL) == 120);
}

TEST(locks_may_be_released_in_any_order)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    mutex_request(self, CONSTRUCT_LOCK, HERE, false, 0);
    mutex_acquired(self, 1, 0);
    mutex_request(self, CONSTRUCT_LOCK, THERE, false, 10);
    mutex_acquired(self, 2, 10);
    mutex_released(self, 1, 20);
    mutex_released(self, 3, 30);
    mutex_released(self, 2, 50);
    CU_ASSERT_EQUAL(construct_at(self, CONSTRUCT_LOCK, HERE)->time_ticks, 20);
    CU_ASSERT_EQUAL(construct_at(self, CONSTRUCT_LOCK, THERE)->time_ticks, 40);
}

TEST(holding_too_many_locks_makes_their_time_an_estimate)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    const struct construct_record *lock = construct_at(self, CONSTRUCT_LOCK, HERE);
    for (uintptr_t mutex = 1; mutex <= MOST_HOLDS + 1; mutex++) {
        CU_ASSERT_FALSE(lock->estimated);
        mutex_request(self, CONSTRUCT_LOCK, HERE, false, mutex);
        mutex_acquired(self, mutex, mutex);
    }
    CU_ASSERT(lock->estimated && lock->count == MOST_HOLDS + 1);
}

TEST(a_wait_in_progress_is_counted_at_the_end)
{
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    mutex_request(self, CONSTRUCT_CRITICAL, HERE, false, 10);
    mutexes_finish(self, 100);
    CU_ASSERT_EQUAL(construct_at(self, CONSTRUCT_CRITICAL, HERE)->entry_wait_ticks, 90);
}

TEST(a_wait_is_shared_among_those_who_held_the_mutex)
{
    enum { MUTEX = 77, OTHER_MUTEX = 78 };
    const uint64_t unit = 1000000;
    struct recorder *waiter = fixture_recorder(THREAD_USEFUL);
    struct recorder *first = fixture_recorder(THREAD_USEFUL);
    struct recorder *second = fixture_recorder(THREAD_USEFUL);
    construct_at(first, CONSTRUCT_LOCK, HERE)->label.place.offset = 3;
    construct_at(second, CONSTRUCT_LOCK, THERE)->label.place.offset = 1;
    hold(first, HERE, MUTEX, 0, 4 * unit);
    hold(first, ELSEWHERE, OTHER_MUTEX, 4 * unit, 5 * unit);
    hold(second, THERE, MUTEX, 4 * unit, 5 * unit);
    mutex_request(waiter, CONSTRUCT_LOCK, ELSEWHERE, false, unit);
    mutex_acquired(waiter, MUTEX, 5 * unit);

    const struct table *charges = &waiter->thread->records[RECORD_OPENMP_HOLDER];
    CU_ASSERT_EQUAL(charges->count, 2);
    for (size_t index = 0; index <= charges->mask; index++) {
        const struct holder_record *charge = charges->entries[index].value;
        if (charge)
            CU_ASSERT_EQUAL(charge->wait_ticks, charge->holder.offset * unit);
    }
}

TEST(an_acquisition_is_timed_once_another_thread_has_held_the_mutex)
{
    enum { MUTEX = 91, ASKED_TICKS = 5 };
    struct recorder *first = fixture_recorder(THREAD_USEFUL);
    struct recorder *second = fixture_recorder(THREAD_USEFUL);
    mutex_request(first, CONSTRUCT_LOCK, HERE, false, ASKED_TICKS);
    CU_ASSERT(mutex_acquisition_ticks(first, false, MUTEX) > ASKED_TICKS);
    CU_ASSERT(mutex_acquisition_ticks(first, false, MUTEX) == ASKED_TICKS);
    CU_ASSERT(mutex_acquisition_ticks(first, true, MUTEX) > ASKED_TICKS);
    CU_ASSERT(mutex_acquisition_ticks(second, false, MUTEX) > ASKED_TICKS);
    for (int round = 0; round < 3; round++)
        CU_ASSERT(mutex_acquisition_ticks(first, false, MUTEX) > ASKED_TICKS);
}

TEST(an_untimed_entry_that_another_thread_overtakes_has_its_wait_timed)
{
    enum { MUTEX = 95 };
    struct recorder *self = fixture_recorder(THREAD_USEFUL);
    struct recorder *other = fixture_recorder(THREAD_USEFUL);
    struct thread *real_thread = this_thread;
    this_thread = self->thread;
    SOURCE_DATA(this_thread, openmp) = self;
    self->is_held = false;
    struct construct_record *record = construct_at(self, CONSTRUCT_CRITICAL, HERE);
    record->as_mutex.holds.calls_to_skip = 1;
    mutex_acquisition_ticks(self, false, MUTEX);
    CU_ASSERT(critical_request_untimed(CONSTRUCT_CRITICAL, HERE, MUTEX));

    uint64_t before_ticks = clock_ticks();
    critical_request(other, CONSTRUCT_CRITICAL, THERE, MUTEX);
    uint64_t held_from_ticks = clock_ticks();
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    uint64_t held_ticks = clock_ticks() - held_from_ticks;
    critical_acquired(MUTEX);

    CU_ASSERT(record->entry_wait_ticks >= held_ticks);
    CU_ASSERT(record->entry_wait_ticks <= clock_ticks() - before_ticks);
    CU_ASSERT_EQUAL(ticks_in(self, THREAD_OPENMP_WAIT), record->entry_wait_ticks);
    CU_ASSERT(record->count == 1 && self->open_holds == 1 && !critical_is_untimed(self, MUTEX));
    this_thread = real_thread;
}
