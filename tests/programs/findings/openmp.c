/* Flaws in the use of OpenMP. Cases of more than two threads sleep, so that two cores are enough.
 */
#include "flaw.h"

#include <fcntl.h>
#include <omp.h>
#include <unistd.h>

static void serial_part(void)
{
    EACH_STEP
    {
        if (flawed)
            extra_work(10);
#pragma omp parallel
        usual_work(flawed ? 5 : 10);
    }
}

static void serial_log(void)
{
    enum { BYTES = 10000 };
    static const char text[BYTES];
    int file = open("log.dat", O_WRONLY | O_CREAT, 0600), size = flawed ? 1 : BYTES;
    EACH_STEP
    {
        for (int at = 0; at < BYTES; at += size)
            if (pwrite(file, text, size, at) != size) /* @serial_log */
                abort();
#pragma omp parallel
        usual_work(5);
    }
}

static void single_part(void)
{
#pragma omp parallel
    EACH_STEP
    {
#pragma omp single /* @single_part */
        sleep_ms(flawed ? 12 : 0);
        sleep_ms(flawed ? 10 : 13);
#pragma omp barrier
    }
}

static void uneven_loop(void)
{
    omp_set_schedule(flawed ? omp_sched_static : omp_sched_dynamic, 0);
    EACH_STEP
    {
#pragma omp parallel for schedule(runtime) /* @uneven_loop */
        for (int item = 0; item < 8; item++) {
            usual_work(2); /* items of 4 ms would keep in step with the samples */
            if (item >= 4)
                extra_work(3);
        }
    }
}

static void uneven_region(void)
{
    EACH_STEP
    {
#pragma omp parallel /* @uneven_region */
        sleep_ms(flawed ? (omp_get_thread_num() == 2 ? 20 : 8) : 11);
    }
}

static void uneven_sections(void)
{
    EACH_STEP
    {
#pragma omp parallel sections /* @uneven_sections */
        {
#pragma omp section
            usual_work(flawed ? 5 : 10);
#pragma omp section
            extra_work(flawed ? 15 : 10);
        }
    }
}

static void crowded_critical(void)
{
#pragma omp parallel
    EACH_STEP
    {
#pragma omp critical /* @crowded_critical */
        if (flawed)
            sleep_ms(5);
        if (!flawed)
            sleep_ms(5);
    }
}

static void crowded_lock(void)
{
    omp_lock_t locks[2];
    omp_init_lock(&locks[0]);
    omp_init_lock(&locks[1]);
#pragma omp parallel
    EACH_STEP
    {
        omp_lock_t *lock = &locks[flawed ? 0 : omp_get_thread_num() % 2];
        omp_set_lock(lock); /* @crowded_lock */
        usual_work(8);
        omp_unset_lock(lock);
    }
}

static void locked_rand(void)
{
#pragma omp parallel
    EACH_STEP
    {
        unsigned seed = 1;
        for (int draw = 0; draw < 200000; draw++)
            // NOLINTNEXTLINE(cert-msc30-c,cert-msc50-cpp,concurrency-mt-unsafe)
            seed += (unsigned)(flawed ? rand() : rand_r(&seed)); /* @locked_rand */
    }
}

static void small_regions(void)
{
    enum { TERMS = 10000000 };
    int regions = flawed ? 10000 : 1;
    EACH_STEP
    {
        for (int region = 0; region < regions; region++) {
#pragma omp parallel /* @small_regions */
            multiply(TERMS / regions);
        }
    }
}

static void tiny_chunks(void)
{
    /* libomp takes many times as long for a chunk as libgomp. */
#ifdef __clang__
    enum { TERMS = 100000 };
#else
    enum { TERMS = 4000000 };
#endif
    int chunk = flawed ? 1 : 10000;
    EACH_STEP
    {
#pragma omp parallel for schedule(dynamic, chunk) /* @tiny_chunks */
        for (int term = 0; term < TERMS; term++)
            multiply(4);
    }
}

static void fine_tasks(void)
{
    enum { TERMS = 8000000 };
    int tasks = flawed ? 40000 : 40;
#pragma omp parallel
#pragma omp single
    EACH_STEP
    {
        for (int task = 0; task < tasks; task++) {
#pragma omp task /* @fine_tasks */
            multiply(TERMS / tasks);
        }
    }
}

static void few_tasks(void)
{
    int tasks = flawed ? 2 : 4;
#pragma omp parallel
#pragma omp single
    EACH_STEP
    {
        for (int task = 0; task < tasks; task++) {
#pragma omp task /* @few_tasks */
            sleep_ms(40 / tasks);
        }
#pragma omp taskwait
    }
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    CASE(serial_part);
    CASE(serial_log);
    CASE(single_part);
    CASE(uneven_loop);
    CASE(uneven_region);
    CASE(uneven_sections);
    CASE(crowded_critical);
    CASE(crowded_lock);
    CASE(locked_rand);
    CASE(small_regions);
    CASE(tiny_chunks);
    CASE(fine_tasks);
    CASE(few_tasks);
    return 0;
}
