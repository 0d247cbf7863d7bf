#include "common/base/run_log.h"

#include "common/base/clock.h"
#include "common/base/settings.h"
#include "common/base/surroundings.h"
#include "common/base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Copied at the first use, as the program may clear its variables. */
static struct {
    char path[64];
    char name[128];
    int own; /* the supervisor's descriptor */
} place = {.own = -1};

static void find_name(void)
{
    const char *started = getenv(setting_table[SETTING_RUN_STARTED].variable);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    place.name[0] = '\0';
    text_append(place.name, sizeof place.name, "mpiprof:%.30s@%s:", started ? started : "", host);
}

void run_log_create(void)
{
    find_name();
    place.own = memfd_create(place.name, MFD_CLOEXEC);
    place.path[0] = '\0';
    if (place.own >= 0)
        text_append(place.path, sizeof place.path, "/proc/%d/fd/%d", (int)getpid(), place.own);
    setenv(setting_table[SETTING_RUN_LOG].variable, place.path, true);
}

bool run_log_read(struct run_log *log)
{
    memset(log, 0, sizeof *log);
    bool is_read = place.own >= 0 && pread(place.own, log, sizeof *log, 0) >= 0;
    log->state.path[sizeof log->state.path - 1] = '\0';
    log->notice[sizeof log->notice - 1] = '\0';
    log->report.stem[sizeof log->report.stem - 1] = '\0';
    return is_read;
}

/* On another host, or after the supervisor has gone, the path may lead to anyone's file. */
static int open_log(void)
{
    char target[256] = "";
    if (readlink(place.path, target, sizeof target - 1) < 0 ||
        !text_starts_with(target, "/memfd:") ||
        !text_starts_with(target + strlen("/memfd:"), place.name))
        return -1;
    return open(place.path, O_RDWR | O_CLOEXEC);
}

/* Writes `from`, or if that is NULL reads into `to`. */
static void transfer_at(size_t offset, const void *from, void *to, size_t size)
{
    if (!place.path[0]) {
        const char *path = getenv(setting_table[SETTING_RUN_LOG].variable);
        if (!path || !path[0])
            return;
        find_name();
        text_copy(place.path, sizeof place.path, path);
    }
    struct surroundings saved;
    surroundings_hold(&saved);
    int file = open_log();
    if (file >= 0) {
        (void)!(from ? pwrite(file, from, size, (off_t)offset)
                     : pread(file, to, size, (off_t)offset));
        close(file);
    }
    surroundings_restore(&saved);
}

static void write_at(size_t offset, const void *bytes, size_t size)
{
    transfer_at(offset, bytes, NULL, size);
}

static void read_at(size_t offset, void *bytes, size_t size)
{
    transfer_at(offset, NULL, memset(bytes, 0, size), size);
}

bool run_log_has(enum run_event event)
{
    uint8_t has_happened;
    read_at(offsetof(struct run_log, events) + event, &has_happened, 1);
    return has_happened;
}

void run_log_note(enum run_event event)
{
    write_at(offsetof(struct run_log, events) + event, &(uint8_t){true}, 1);
}

void run_log_retract(enum run_event event)
{
    write_at(offsetof(struct run_log, events) + event, &(uint8_t){false}, 1);
}

static uint64_t mount_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/mnt", &status) == 0 ? status.st_ino : 0;
}

void run_log_note_state(enum run_event event, const char *state_path)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    struct run_log_state state = {.mount_namespace = mount_namespace()};
    text_copy(state.path, sizeof state.path, state_path);
    write_at(offsetof(struct run_log, state), &state,
             offsetof(struct run_log_state, path) + strlen(state.path) + 1);
    run_log_note(event);
    surroundings_restore(&saved);
}

void run_log_note_notice(const char *path)
{
    write_at(offsetof(struct run_log, notice), path, strlen(path) + 1);
}

void run_log_note_launch(void)
{
    uint64_t now_ns = clock_read_ns(CLOCK_BOOTTIME);
    /* A launcher may start another, as its helper. */
    if (!run_log_has(RUN_IS_OF_LAUNCHER))
        write_at(offsetof(struct run_log, launched_boot_ns), &now_ns, sizeof now_ns);
    run_log_note(RUN_LAUNCHED);
}

uint64_t run_log_launched_boot_ns(void)
{
    uint64_t launched_ns;
    read_at(offsetof(struct run_log, launched_boot_ns), &launched_ns, sizeof launched_ns);
    return launched_ns;
}

void run_log_note_report(const struct written_report *report)
{
    write_at(offsetof(struct run_log, report), report, sizeof *report);
}

static size_t offset_of_end(int64_t rank)
{
    return sizeof(struct run_log) + (size_t)rank * sizeof(struct rank_end);
}

void run_log_note_end(int64_t rank, const struct rank_end *end)
{
    write_at(offset_of_end(rank), end, sizeof *end);
}

bool run_log_read_end(int64_t rank, struct rank_end *end)
{
    read_at(offset_of_end(rank), end, sizeof *end);
    return end->pid != 0;
}

bool run_log_state_is_visible(const struct run_log *log)
{
    return log->state.mount_namespace == mount_namespace();
}
