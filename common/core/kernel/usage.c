#include "common/core/kernel/usage.h"

#include "common/base/descriptor_turns.h"
#include "common/base/surroundings.h"
#include "common/base/text.h"
#include "common/core/kernel/scheduler.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

struct kernel_thread usage_this_thread(void)
{
    struct kernel_thread thread = {.id = this_thread_id()};
    pthread_getcpuclockid(pthread_self(), &thread.cpu_clock);
    return thread;
}

static FILE *open_task_file(pid_t thread, const char *name)
{
    char path[64] = "";
    text_append(path, sizeof path, "/proc/self/task/%d/%s", (int)thread, name);
    return fopen(path, "re");
}

/* What follows the key, if this line of a status file starts with it. */
static const char *value_of(const char *line, const char *key)
{
    return text_starts_with(line, key) ? line + strlen(key) : NULL;
}

static void read_status(pid_t thread, struct usage *usage)
{
    DESCRIPTOR_TURN(wait);
    FILE *file = open_task_file(thread, "status");
    if (!file)
        return;
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, file) > 0) {
        const char *value;
        if ((value = value_of(line, "voluntary_ctxt_switches:")) != NULL)
            usage->totals[USAGE_VOLUNTARY_SWITCHES] = strtoll(value, NULL, 10);
        if ((value = value_of(line, "nonvoluntary_ctxt_switches:")) != NULL)
            usage->totals[USAGE_INVOLUNTARY_SWITCHES] = strtoll(value, NULL, 10);
        if ((value = value_of(line, "Cpus_allowed_list:")) != NULL &&
            strlen(value) < sizeof usage->cpus)
            text_copy_trimmed(usage->cpus, sizeof usage->cpus, value, sizeof usage->cpus);
    }
    free(line);
    fclose(file);
}

static void read_faults(pid_t thread, struct usage *usage)
{
    DESCRIPTOR_TURN(wait);
    FILE *file = open_task_file(thread, "stat");
    if (!file)
        return;
    char text[512] = "";
    size_t length = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    /* Fields 10 and 12. The name in field 2 may itself hold spaces and brackets. */
    const char *after_name = memrchr(text, ')', length);
    long long minor, major;
    if (after_name &&
        sscanf(after_name, ") %*s %*s %*s %*s %*s %*s %*s %lld %*s %lld", &minor, &major) == 2) {
        usage->totals[USAGE_MINOR_FAULTS] = minor;
        usage->totals[USAGE_MAJOR_FAULTS] = major;
    }
}

/* As the kernel writes it: "0-3,8". False if it does not fit. */
static bool list_own_cpus(char *list, size_t size)
{
    enum { MOST_CPUS = 8192 };
    cpu_set_t set[MOST_CPUS / CPU_SETSIZE];
    long bytes = syscall(SYS_sched_getaffinity, 0, sizeof set, set);
    bool fits = bytes > 0;
    for (int cpu = 0; fits && cpu < 8 * bytes; cpu++) {
        int first = cpu;
        while (CPU_ISSET_S(cpu, (size_t)bytes, set))
            cpu++;
        if (cpu > first)
            fits = text_append(list, size, "%s%d", list[0] ? "," : "", first) &&
                   (cpu == first + 1 || text_append(list, size, "-%d", cpu - 1));
    }
    return fits;
}

/* Many times faster than /proc, which matters as each thread starts and ends. */
static void read_own(struct usage *usage)
{
    struct rusage own;
    if (getrusage(RUSAGE_THREAD, &own) == 0) {
        usage->totals[USAGE_MINOR_FAULTS] = own.ru_minflt;
        usage->totals[USAGE_MAJOR_FAULTS] = own.ru_majflt;
        usage->totals[USAGE_VOLUNTARY_SWITCHES] = own.ru_nvcsw;
        usage->totals[USAGE_INVOLUNTARY_SWITCHES] = own.ru_nivcsw;
    }
    if (!list_own_cpus(usage->cpus, sizeof usage->cpus))
        usage->cpus[0] = '\0';
}

void usage_read(struct kernel_thread thread, struct usage *usage)
{
    for (int field = 0; field < USAGE_FIELD_COUNT; field++)
        usage->totals[field] = UNKNOWN;
    usage->cpus[0] = '\0';

    struct timespec cpu;
    if (clock_gettime(thread.cpu_clock, &cpu) == 0)
        usage->totals[USAGE_CPU_NS] = (int64_t)clock_timespec_ns(cpu);
    if (thread.id == this_thread_id()) {
        read_own(usage);
        return;
    }
    read_faults(thread.id, usage);
    read_status(thread.id, usage);
}

uint64_t usage_status_number(pid_t thread, const char *key, int base, uint64_t if_missing)
{
    DESCRIPTOR_TURN(wait);
    FILE *file = open_task_file(thread, "status");
    char line[256];
    const char *value = NULL;
    while (file && !value && fgets(line, sizeof line, file))
        value = value_of(line, key);
    if (file)
        fclose(file);
    return value ? strtoull(value, NULL, base) : if_missing;
}

int64_t usage_peak_rss_bytes(void)
{
    /* Not getrusage: its peak is carried across exec, so it can be the launcher's. */
    uint64_t peak_kib = usage_status_number(this_thread_id(), "VmHWM:", 10, UINT64_MAX);
    return peak_kib == UINT64_MAX ? UNKNOWN : (int64_t)peak_kib * 1024;
}

int64_t usage_rss_bytes(void)
{
    DESCRIPTOR_TURN(try);
    /* The process's own folder shows no memory once the main thread has exited. */
    long file = turn.is_clear
                    ? syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/statm", O_RDONLY | O_CLOEXEC)
                    : -1;
    if (file < 0)
        return UNKNOWN;
    char text[64] = "";
    syscall(SYS_read, file, text, sizeof text - 1);
    syscall(SYS_close, file);
    const char *second = strchr(text, ' ');
    return second ? strtoll(second, NULL, 10) * getpagesize() : UNKNOWN;
}

static bool is_in_wait_with_mask(pid_t thread)
{
    DESCRIPTOR_TURN(wait);
    FILE *file = open_task_file(thread, "syscall");
    if (!file)
        return false;
    long number;
    unsigned long fourth, fifth, sixth;
    bool is_in_call =
        fscanf(file, "%ld %*s %*s %*s %lx %lx %lx", &number, &fourth, &fifth, &sixth) == 4;
    fclose(file);
    return is_in_call && (number == SYS_rt_sigtimedwait || number == SYS_rt_sigsuspend ||
                          (number == SYS_ppoll && fourth) || (number == SYS_epoll_pwait && fifth) ||
                          (number == SYS_pselect6 && sixth));
}

/* Until a new thread first runs, glibc has every signal blocked in it, even its own last one. */
static uint64_t read_settled_mask(pid_t thread)
{
    enum { LAST_SIGNAL_OF_GLIBC = 33, PAUSE_NS = 500000 };
    static int pauses_left = 100; /* in all, as some runtimes' threads stay so */
    uint64_t blocked;
    while ((blocked = usage_status_number(thread, "SigBlk:", 16, 0)) &
               SIGNAL_BIT(LAST_SIGNAL_OF_GLIBC) &&
           pauses_left-- > 0)
        scheduler_pause(PAUSE_NS);
    return blocked;
}

bool usage_may_block_signal(pid_t thread, int signal_number)
{
    return is_in_wait_with_mask(thread) || read_settled_mask(thread) & SIGNAL_BIT(signal_number) ||
           is_in_wait_with_mask(thread);
}

void usage_visit_threads(void (*visit)(pid_t thread))
{
    DESCRIPTOR_TURN(wait);
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; threads && (entry = readdir(threads)) != NULL;) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread > 0)
            visit(thread);
    }
    if (threads)
        closedir(threads);
}
