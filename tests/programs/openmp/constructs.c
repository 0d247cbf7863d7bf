/* Each kind of construct, with counts that can be worked out on paper. */
#include "tests/programs/openmp/planted.h"

#include <errno.h>
#include <omp.h>

enum { THREADS = 3, REPEATS = 4, ITERATIONS = 12 };

static volatile int sink;

static void every_kind(void)
{
    long total = 0;
    long double wide = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
#pragma omp parallel num_threads(THREADS) // @region
        {
#pragma omp for schedule(dynamic) // @dynamic_loop
            for (int index = 0; index < ITERATIONS; index++)
                sink = index;
#pragma omp for schedule(static) reduction(+ : total) // @static_loop
            for (int index = 0; index < ITERATIONS; index++)
                total += index;
#pragma omp for schedule(dynamic) ordered // @ordered_loop
            for (int index = 0; index < ITERATIONS; index++) {
#pragma omp ordered // @ordered
                sink = index;
            }
#pragma omp sections // @sections
            {
#pragma omp section
                sink = 1;
#pragma omp section
                sink = 2;
            }
#pragma omp single // @single
            sink = 3;
            int copied = 0;
#pragma omp single copyprivate(copied) // @copying_single
            copied = 1;
            add_ns(&total, copied);
#pragma omp master // @master
            sink = 4;
#pragma omp barrier // @barrier
            sink = 5;
#pragma omp critical(named) // @critical
            wide += 1;
#pragma omp barrier
#ifndef __clang__
#pragma omp atomic // @atomic
            wide += 0.0L;
#endif
            sink = 6;
        }
    }
    printf("total %ld\nwide %d\n", total, (int)wide);
}

static void closing_barriers(void)
{
    long loop_wait_ns = 0, single_wait_ns = 0, barrier_wait_ns = 0, body_ns = 0;
#pragma omp parallel num_threads(THREADS) // @barriers_region
    {
        long done_ns = now_ns();
#pragma omp for schedule(dynamic) // @waiting_loop
        for (int index = 0; index < THREADS; index++) {
            sleep_ms(index ? 10 : 120);
            done_ns = now_ns();
        }
        add_ns(&loop_wait_ns, now_ns() - done_ns);
        done_ns = now_ns();
#pragma omp single // @waiting_single
        body_ns = sleep_ms(150);
        add_ns(&single_wait_ns, now_ns() - done_ns);
        sleep_ms(omp_get_thread_num() ? 1 : 90);
        done_ns = now_ns();
#pragma omp barrier // @waiting_barrier
        add_ns(&barrier_wait_ns, now_ns() - done_ns);
    }
    print_ns("loop", loop_wait_ns);
    print_ns("single", single_wait_ns - body_ns);
    print_ns("body", body_ns);
    print_ns("barrier", barrier_wait_ns);
}

static void cancelled_loop(void)
{
    long inside_ns = 0;
#pragma omp parallel num_threads(THREADS)
    {
        long start_ns = now_ns();
#pragma omp for schedule(dynamic)
        for (int index = 0; index < ITERATIONS; index++) {
            sleep_ms(index ? 20 : 100);
#pragma omp cancel for
        }
        add_ns(&inside_ns, now_ns() - start_ns);
        sleep_ms(100);
    }
    print_ns("inside", inside_ns);
}

static void held_lock(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
    int taken = 0;
    long wait_ns = 0, held_ns = 0, after_test_ns = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        omp_set_lock(&lock); // @holder
        raise_flag(&taken);
        held_ns = sleep_ms(300);
        omp_unset_lock(&lock);
    } else {
        wait_for(&taken);
        if (omp_test_lock(&lock)) // @failed_test
            abort();
        after_test_ns = sleep_ms(50);
        long start_ns = now_ns();
        omp_set_lock(&lock); // @waiter
        wait_ns = now_ns() - start_ns;
        omp_unset_lock(&lock);
    }
    print_ns("wait", wait_ns);
    print_ns("held", held_ns);
    print_ns("after_test", after_test_ns);
}

/* Thread 0 holds it for 2 us at a time. The other comes only after 50,000 of those. */
static void hot_critical(void)
{
    int is_hot = 0, is_done = 0;
    long entries = 0, inside_ns = 0, held_ns = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        while (!__atomic_load_n(&is_done, __ATOMIC_ACQUIRE)) {
#pragma omp critical // @hot
            {
                long start_ns = now_ns(), end_ns = start_ns;
                while (end_ns - start_ns < 2000)
                    end_ns = now_ns();
                inside_ns += end_ns - start_ns;
            }
            if (++entries == 50000)
                raise_flag(&is_hot);
        }
    } else {
        wait_for(&is_hot);
#pragma omp critical
        {
            held_ns = sleep_ms(300);
            raise_flag(&is_done);
        }
    }
    printf("entries %ld\n", entries);
    print_ns("inside", inside_ns);
    print_ns("held", held_ns);
}

/* Both threads use it, then one alone. The other comes back during one of its long holds. */
static void regained_critical(void)
{
    int has_left = 0, is_held = 0;
    long waited_ns = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        wait_for(&has_left);
        for (int entry = 0; entry < 100000; entry++) {
#pragma omp critical // @regained
            if (entry == 90000) {
                raise_flag(&is_held);
                sleep_ms(200);
            }
        }
    } else {
        for (int visit = 0; visit < 2; visit++) {
            long start_ns = now_ns();
#pragma omp critical // @returning
            waited_ns += now_ns() - start_ns;
            raise_flag(&has_left);
            wait_for(&is_held);
        }
    }
    print_ns("waited", waited_ns);
}

/* Many short holds, work outside, long holds, and last one long hold among short ones. */
/* The other entries are quick, but a thread may lose its core inside one. */
static void turning_critical(void)
{
    long inside_ns = 0, outside_ns = 0, loop_ns = 0;
#pragma omp parallel num_threads(1)
    {
        long start_ns = now_ns();
        for (int entry = 0; entry < 200000; entry++) {
            if (entry == 20000)
                outside_ns = sleep_ms(400);
#pragma omp critical // @turning
            if ((entry >= 20000 && entry < 20064) || entry == 190000)
                inside_ns += sleep_ms(entry == 190000 ? 200 : 5);
        }
        loop_ns = now_ns() - start_ns;
    }
    print_ns("slow_entries", inside_ns);
    print_ns("all_entries", loop_ns - outside_ns);
}

static void nestable_lock(void)
{
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
    long held_ns = 0;
#pragma omp parallel num_threads(2)
    {
        omp_set_nest_lock(&lock); // @outer_lock
        omp_set_nest_lock(&lock); // @inner_lock
        omp_unset_nest_lock(&lock);
        held_ns += sleep_ms(60);
        omp_unset_nest_lock(&lock);
    }
    print_ns("held", held_ns);
}

static void reduction(void)
{
    int sum = 0;
#pragma omp parallel num_threads(8) reduction(+ : sum) // @reduction
    sum += 1;
    printf("sum %d\n", sum);
}

static void nested(void)
{
    omp_set_max_active_levels(2);
    long work_ns = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
#pragma omp parallel num_threads(2) // @outer
        {
#pragma omp parallel num_threads(THREADS) // @inner
            {
                add_ns(&work_ns, sleep_ms(20));
#pragma omp critical // @nested_critical
                sink = 1;
            }
        }
    }
    print_ns("work", work_ns);
}

__attribute__((noinline)) static void descend(int depth, long *work_ns)
{
#pragma omp parallel num_threads(2) // @recursive
    if (depth > 1)
        descend(depth - 1, work_ns);
    else
        add_ns(work_ns, sleep_ms(40));
}

static void recursive(void)
{
    omp_set_max_active_levels(2);
    long work_ns = 0;
    descend(3, &work_ns);
    print_ns("work", work_ns);
}

static void teams(void)
{
#pragma omp teams num_teams(2) // @teams
    {
#pragma omp parallel num_threads(1) // @in_teams
        sink = 1;
    }
}

static void changing_sizes(void)
{
    long thread_ns = 0;
    for (int step = 0; step < 8; step++) {
        int threads = 1 + step * 3 % 4;
        long start_ns = now_ns();
#pragma omp parallel num_threads(threads) // @changing
        sleep_ms(20);
        thread_ns += threads * (now_ns() - start_ns);
        sleep_ms(10);
    }
    print_ns("thread_time", thread_ns);
}

static void numbered_threads(void)
{
#pragma omp parallel num_threads(8)
    for (int entry = 0; entry <= omp_get_thread_num(); entry++) {
#pragma omp critical // @numbered
        sink = 1;
    }
}

/* At -O2 each of these constructs is the last thing that its function does, and so a jump. */
__attribute__((noinline)) static void ends_in_barrier(void)
{
    sink = 1;
#pragma omp barrier // @orphaned_barrier
}

__attribute__((noinline)) static void ends_in_region(void)
{
#pragma omp parallel // @tail_region
    {
        ends_in_barrier();
        sink = 2;
#pragma omp parallel // @tail_nested
        sink = 3;
    }
}

static void tail_calls(void)
{
    omp_set_num_threads(2);
    ends_in_region();
    ends_in_region();
#pragma omp parallel
    {
#pragma omp task // @tail_task
        sink = 4;
#pragma omp taskwait // @tail_taskwait
    }
    sink = 5;
}

static void keeps_errno(void)
{
    int changed = 0;
#pragma omp parallel num_threads(1)
    {
        errno = EDOM;
#pragma omp critical
        changed |= errno != EDOM;
#pragma omp task shared(changed)
        changed |= errno != EDOM;
#pragma omp barrier
        changed |= errno != EDOM;
    }
    printf("changed %d\n", changed);
}

int main(int argc, char **argv)
{
    CASE(every_kind);
    CASE(closing_barriers);
    CASE(cancelled_loop);
    CASE(held_lock);
    CASE(hot_critical);
    CASE(regained_critical);
    CASE(turning_critical);
    CASE(nestable_lock);
    CASE(reduction);
    CASE(nested);
    CASE(recursive);
    CASE(teams);
    CASE(changing_sizes);
    CASE(numbered_threads);
    CASE(tail_calls);
    CASE(keeps_errno);
    return 0;
}
