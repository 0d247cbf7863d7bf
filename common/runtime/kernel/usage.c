#include "common/runtime/kernel/usage.h"

#include "common/base/text.h"
#include "common/profile/schema.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct kernel_thread usage_this_thread(void)
{
    struct kernel_thread thread = {.id = (pid_t)syscall(SYS_gettid)};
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

static void read_status(pid_t thread, struct usage *usage, int64_t *peak_rss_kib)
{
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
        if ((value = value_of(line, "VmHWM:")) != NULL)
            *peak_rss_kib = strtoll(value, NULL, 10);
    }
    free(line);
    fclose(file);
}

static void read_faults(pid_t thread, struct usage *usage)
{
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

void usage_read(struct kernel_thread thread, struct usage *usage)
{
    for (int field = 0; field < USAGE_FIELD_COUNT; field++)
        usage->totals[field] = UNKNOWN;
    usage->cpus[0] = '\0';

    struct timespec cpu;
    if (clock_gettime(thread.cpu_clock, &cpu) == 0)
        usage->totals[USAGE_CPU_NS] = cpu.tv_sec * NS_PER_S + cpu.tv_nsec;
    read_faults(thread.id, usage);
    read_status(thread.id, usage, &(int64_t){0});
}

int64_t usage_peak_rss_bytes(void)
{
    /* Not getrusage: its peak is carried across exec, so it can be the launcher's. */
    int64_t peak_kib = UNKNOWN;
    read_status(usage_this_thread().id, &(struct usage){.cpus = ""}, &peak_kib);
    return peak_kib == UNKNOWN ? UNKNOWN : peak_kib * 1024;
}

void usage_visit_threads(void (*visit)(pid_t thread))
{
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; threads && (entry = readdir(threads)) != NULL;) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread > 0)
            visit(thread);
    }
    if (threads)
        closedir(threads);
}
