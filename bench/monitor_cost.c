/* Prints the per cent of a core that the profiler's monitor thread takes, by the kernel's account,
 * while this thread works or also naps. Any number of other threads call MPI once, and sleep. */
#include <dirent.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SECONDS = 5, STACK_BYTES = 1 << 16 };

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void read_task_file(const char *task, const char *name, char *text, int size)
{
    char path[300];
    snprintf(path, sizeof path, "/proc/self/task/%s/%s", task, name);
    FILE *file = fopen(path, "r");
    if (!file || !fgets(text, size, file))
        text[0] = '\0';
    if (file)
        fclose(file);
}

static double monitor_seconds(void)
{
    char text[80] = "";
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks)) != NULL;) {
        read_task_file(task->d_name, "comm", text, sizeof text);
        if (strcmp(text, "mpiprof-monitor\n") != 0)
            continue;
        read_task_file(task->d_name, "schedstat", text, sizeof text);
        closedir(tasks);
        return 1e-9 * strtod(text, NULL);
    }
    fputs("there is no monitor\n", stderr);
    exit(1);
}

static void *sleep_for_good(void *unused)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pause();
    return unused;
}

int main(int count, char **words)
{
    int provided;
    MPI_Init_thread(&count, &words, MPI_THREAD_MULTIPLE, &provided);
    long nap_us = strtol(words[1], NULL, 10);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (long left = strtol(words[2], NULL, 10); left > 0; left--)
        pthread_create(&(pthread_t){0}, &attributes, sleep_for_good, NULL);
    /* Until the monitor has named itself. */
    usleep(100000);
    /* The monitor looks more often early in a run. */
    for (int part = 0; part < 2; part++) {
        double before = monitor_seconds(), start = seconds_now();
        while (seconds_now() < start + SECONDS) {
            for (double end = seconds_now() + 1e-3; seconds_now() < end;)
                continue;
            if (nap_us)
                usleep((useconds_t)nap_us);
        }
        printf("%s %.4f\n", part ? "later" : "early",
               100 * (monitor_seconds() - before) / (seconds_now() - start));
    }
    MPI_Finalize();
    return 0;
}
