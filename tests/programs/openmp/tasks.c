/* Each kind of task. */
#include "tests/programs/openmp/planted.h"

#include <omp.h>
#include <pthread.h>

static volatile int sink;

static void in_barrier(void)
{
    long run_ns[6], sum_ns = 0, least_ns = 1L << 60, most_ns = 0;
#pragma omp parallel num_threads(3) // @barrier_region
    if (omp_get_thread_num() == 0)
        for (int index = 0; index < 6; index++) {
#pragma omp task // @barrier_task
            run_ns[index] = sleep_ms(index < 3 ? 120 : 40);
        }
    for (int index = 0; index < 6; index++) {
        sum_ns += run_ns[index];
        least_ns = run_ns[index] < least_ns ? run_ns[index] : least_ns;
        most_ns = run_ns[index] > most_ns ? run_ns[index] : most_ns;
    }
    print_ns("run", sum_ns);
    print_ns("least", least_ns);
    print_ns("most", most_ns);
}

/* Returns once another thread has begun the task, so that this one has nothing to run. */
static void start_elsewhere(int *started)
{
#pragma omp task
    {
        raise_flag(started);
        sleep_ms(100);
    }
    wait_for(started);
}

static void waits(void)
{
    int started[2] = {0};
    long taskwait_ns = 0, taskgroup_ns = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        start_elsewhere(&started[0]);
        long start_ns = now_ns();
#pragma omp taskwait // @taskwait
        taskwait_ns = now_ns() - start_ns;
#pragma omp taskgroup // @taskgroup
        {
            start_elsewhere(&started[1]);
            start_ns = now_ns();
        }
        taskgroup_ns = now_ns() - start_ns;
    }
    print_ns("taskwait", taskwait_ns);
    print_ns("taskgroup", taskgroup_ns);
}

static void taskloops(void)
{
    long sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp taskloop num_tasks(5) shared(sum) // @small_taskloop
        for (int index = 0; index < 100; index++)
            add_ns(&sum, index);
#pragma omp taskloop num_tasks(300) reduction(+ : sum) // @large_taskloop
        for (int index = 0; index < 900; index++)
            sum += index;
    }
    printf("sum %ld\n", sum);
}

static void dependences(void)
{
    int first = 0, second = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int index = 0; index < 10; index++) {
#pragma omp task depend(inout : first) // @producer
        first += 1;
#pragma omp task depend(in : first) depend(inout : second) // @consumer
        second += first;
#pragma omp task if (0) depend(in : second) // @undeferred
        sink = second;
    }
    printf("second %d\n", second);
}

static void task_reduction(void)
{
    int sum = 0;
#pragma omp parallel num_threads(2) reduction(task, + : sum) // @reducing_region
    for (int index = 0; index < 10; index++) {
#pragma omp task in_reduction(+ : sum) // @reducing_task
        sum += index;
    }
    printf("sum %d\n", sum);
}

static void untied_on(int threads)
{
    long parent_ns = 0, child_ns = 0;
#pragma omp parallel num_threads(threads)
#pragma omp single
    for (int index = 0; index < 12; index++) {
#pragma omp task untied // @untied
        {
            add_ns(&parent_ns, sleep_ms(8));
#pragma omp task // @child
            add_ns(&child_ns, sleep_ms(10));
#pragma omp taskyield
            add_ns(&parent_ns, sleep_ms(8));
#pragma omp taskwait
            add_ns(&parent_ns, sleep_ms(8));
        }
    }
    print_ns("parent", parent_ns);
    print_ns("child", child_ns);
}

static void untied(void)
{
    untied_on(3);
}

static void untied_alone(void)
{
    untied_on(1);
}

static long fibonacci(int n)
{
    if (n < 2)
        return n;
    long left, right;
#pragma omp task untied shared(left) // @left
    left = fibonacci(n - 1);
#pragma omp task untied shared(right) // @right
    right = fibonacci(n - 2);
#pragma omp taskwait // @recursive_wait
    return left + right;
}

static void recursion(void)
{
#pragma omp parallel num_threads(4) // @recursive_region
#pragma omp single
    printf("result %ld\n", fibonacci(22));
}

static omp_event_handle_t late_event;
static int body_ended;

static void *fulfil_late(void *unused)
{
    wait_for(&body_ended);
    sleep_ms(200);
    omp_fulfill_event(late_event);
    return unused;
}

static void detached(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, fulfil_late, NULL);
    long body_ns = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        omp_event_handle_t late, early;
#pragma omp task detach(late) // @late
        {
            late_event = late;
            body_ns = sleep_ms(50);
            raise_flag(&body_ended);
        }
#pragma omp task detach(early) // @early
        omp_fulfill_event(early);
#pragma omp taskwait
    }
    pthread_join(thread, NULL);
    print_ns("body", body_ns);
}

/* Needs OMP_CANCELLATION=true. */
static void cancelled(void)
{
    long ran = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskgroup
    for (int index = 0; index < 50; index++) {
#pragma omp task // @cancelled
        {
            add_ns(&ran, 1);
#pragma omp cancel taskgroup
        }
    }
    printf("ran %ld\n", ran);
}

/* They run at once. One is long, and late ones hold a construct. */
static void tiny(void)
{
    enum { TASKS = 300000, LONG_TASK = 200000, FIRST_NESTING = 299000 };
    long run_ns = 0, long_ns = 0, read_ns = now_ns();
    for (int read = 0; read < 1000; read++)
        now_ns();
    read_ns = (now_ns() - read_ns) / 1000;
#pragma omp parallel num_threads(2)
    for (int index = 0; index < TASKS && omp_get_thread_num() == 0; index++) {
        if (index == LONG_TASK / 2)
            sleep_ms(100);
#pragma omp task if (0) shared(run_ns, long_ns) // @tiny
        {
            long start_ns = now_ns(), end_ns = start_ns;
            while (end_ns - start_ns < 600 + index % 3 * 150)
                end_ns = now_ns();
            run_ns += end_ns - start_ns + read_ns;
            if (index == LONG_TASK)
                long_ns = sleep_ms(100);
            if (index >= FIRST_NESTING) {
#pragma omp taskwait // @in_tiny
                sink = 1;
            }
        }
    }
    print_ns("run", run_ns + long_ns);
    print_ns("long", long_ns);
}

static void many(long count)
{
#pragma omp parallel num_threads(2)
    for (long index = 0; index < count / 2; index++) {
#pragma omp task // @many
        sink = 1;
    }
}

int main(int argc, char **argv)
{
    CASE(in_barrier);
    CASE(waits);
    CASE(taskloops);
    CASE(dependences);
    CASE(task_reduction);
    CASE(untied);
    CASE(untied_alone);
    CASE(recursion);
    CASE(detached);
    CASE(cancelled);
    CASE(tiny);
    if (argc > 2)
        many(strtol(argv[2], NULL, 10));
    return 0;
}
