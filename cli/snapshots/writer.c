/* snapshot-writer STATE_FILE PIPE: keeps the counts of a job's ranks on this host on shared
 * storage, and passes on the requests that it finds there. The host's first rank starts it, with
 * the locked pipe as its standard input and every signal blocked. It ends when the ranks have.
 *
 * It is a process, and not a thread of a rank, so that a file system that hangs holds up only it,
 * and so that it can still write when the ranks have been killed. It has nowhere to complain: what
 * it fails to write, the report names as old or missing. */
#include "cli/snapshots/folder.h"
#include "cli/snapshots/host.h"
#include "cli/snapshots/schedule.h"
#include "cli/states/recovered.h"
#include "cli/states/search.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/core/output/writer_pipe.h"

#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEVER UINT64_MAX

enum { PIPE = STDIN_FILENO, BUFFER_BYTES = 1 << 18, KEPT_BYTES = 16 << 20 };

/* The times are monotonic. */
static struct {
    const char *pipe_path;
    struct host host;
    struct destination destination; /* of the host's lowest rank */
    struct snapshot_header header;
    char folder[PATH_MAX]; /* "" until it is known to exist */
    char path[PATH_MAX];   /* of the snapshot; "" until there is one */

    uint64_t origin_ns; /* of the schedule */
    bool run_has_begun, is_announced, has_news_of_ranks;
    uint64_t poll_ns, next_poll_ns, next_write_ns;
    uint64_t before_limit_ns, early_report_ns;
    bool is_ending; /* the job has been told to, or has lost a rank */
} writer;

static uint64_t now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

static uint64_t next_multiple_ns(uint64_t gap_ns)
{
    return writer.origin_ns + (excess_u64(now_ns(), writer.origin_ns) / gap_ns + 1) * gap_ns;
}

static void plan_next_write(void)
{
    uint64_t every_ns = setting_ns(SETTING_SNAPSHOT_EVERY);
    writer.next_write_ns =
        every_ns ? next_multiple_ns(every_ns)
                 : writer.origin_ns + schedule_next_ns(writer.header.ranks,
                                                       excess_u64(now_ns(), writer.origin_ns));
    if (writer.before_limit_ns > now_ns())
        writer.next_write_ns = min_u64(writer.next_write_ns, writer.before_limit_ns);
}

static void begin_schedule(uint64_t origin_ns)
{
    writer.origin_ns = origin_ns;
    writer.next_poll_ns = next_multiple_ns(writer.poll_ns);
    plan_next_write();
}

static void describe_job(void)
{
    struct state_image image;
    if (state_load_open_file(host_lowest_rank(&writer.host)->file, MOST_STATE_BYTES, &image))
        return;
    const struct found_state *first = &writer.host.members->state;
    struct snapshot_header *header = &writer.header;
    struct prefix prefix;
    image.process->ranks = header->ranks = first->ranks;
    destination_restore(&writer.destination, &image);
    state_image_release(&image);
    destination_prefix(&writer.destination, 0, &prefix);
    text_copy(header->magic, sizeof header->magic, SNAPSHOT_MAGIC);
    text_copy(header->prefix, sizeof header->prefix, prefix.path);
    text_copy(header->batch_job, sizeof header->batch_job, first->batch_job);
    header->prefix_varies = destination_varies(&writer.destination, SIZE_MAX);
    header->run_started_unix_ns = first->run_started_unix_ns;
    header->supervisor = first->supervisor;
    const char *array = getenv("SLURM_ARRAY_JOB_ID"), *task = getenv("SLURM_ARRAY_TASK_ID");
    if (array && task)
        snprintf(header->batch_task, sizeof header->batch_task, "%s_%s", array, task);
}

static void find_ranks(void)
{
    if (writer.run_has_begun && !writer.has_news_of_ranks)
        return;
    writer.has_news_of_ranks = false;
    host_find_members(&writer.host);
    describe_job();
}

/* A host that is lost takes with it what it had yet to send, unless the file was synced. A job
 * that is being killed has no time for that. */
static bool replace_file(const char *path, const struct host *host, bool syncs)
{
    static char buffer[BUFFER_BYTES];
    char draft[PATH_MAX] = "";
    int file = text_append(draft, sizeof draft, "%s.part", path)
                   ? open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, S_IRUSR | S_IWUSR)
                   : -1;
    FILE *stream = file < 0 ? NULL : fdopen(file, "w");
    if (!stream)
        return false;
    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    bool written = host_write(host, &writer.header, stream) && fflush(stream) == 0 &&
                   (!syncs || fdatasync(fileno(stream)) == 0);
    written = fclose(stream) == 0 && written && rename(draft, path) == 0;
    if (!written)
        unlink(draft);
    return written;
}

static bool write_states_of(const struct host *host)
{
    struct census census = host_take_census(&writer.host, true);
    bool is_due = now_ns() >= writer.next_write_ns;
    if (is_due)
        plan_next_write();
    writer.header.is_last = census.running == 0;
    writer.header.written_unix_s = time(NULL);
    writer.header.gap_s = excess_u64(writer.next_write_ns, now_ns()) / NS_PER_S + 1;

    bool is_new = false;
    if (!snapshot_folder_is_own(writer.folder) &&
        !snapshot_folder_make(&writer.destination, writer.folder, &is_new)) {
        writer.folder[0] = '\0';
        return false;
    }
    writer.path[0] = '\0';
    bool written = text_append(writer.path, sizeof writer.path, "%s/%s-%d" SNAPSHOT_ENDING,
                               writer.folder, writer.destination.host, (int)getpid()) &&
                   replace_file(writer.path, host, is_due || !writer.is_ending);
    if (is_new && writer.header.batch_job[0])
        snapshot_folder_link(writer.folder);
    /* A write that took long is not followed by another at once. */
    if (now_ns() >= writer.next_write_ns)
        plan_next_write();
    return written;
}

static bool write_snapshot(void)
{
    find_ranks();
    return write_states_of(&writer.host);
}

/* A snapshot with no states says which job the folder is of, so that its hosts can be asked. */
static void announce_job(void)
{
    bool is_due = now_ns() >= writer.origin_ns + SECONDS_NS(SCHEDULE_FOUND_AFTER_S);
    if (is_due && !writer.path[0] && !writer.is_announced &&
        host_lowest_rank(&writer.host)->state.rank == 0)
        write_states_of(&(struct host){0});
    writer.is_announced |= is_due;
}

_Noreturn static void leave(bool is_reported)
{
    if (is_reported && writer.path[0]) {
        unlink(writer.path);
        snapshot_folder_remove_if_empty(writer.folder);
    }
    unlink(writer.pipe_path);
    _exit(EXIT_SUCCESS);
}

static bool supervisor_is_here(void)
{
    const char *at = strchr(setting_value(SETTING_SUPERVISOR), '@');
    return at && strcmp(at + 1, writer.destination.host) == 0;
}

/* No one could remove the state files later, from the memory of a host that is another job's. */
_Noreturn static void leave_last_snapshot(void)
{
    writer.is_ending = true;
    bool is_written = write_snapshot();
    /* The user of a logged job does not know of them, so they go even if the log is full. */
    if (writer.header.is_last && (destination_is_log(&writer.destination) ||
                                  (is_written && writer.header.batch_job[0] &&
                                   !setting_value(SETTING_STATE_DIR)[0] && !supervisor_is_here())))
        for (size_t index = 0; index < writer.host.count; index++)
            if (writer.host.members[index].state.status == PROCESS_STATUS_ENDED)
                unlink(writer.host.members[index].state.path);
    leave(false);
}

/* The other hosts may get SIGKILL with no warning, so they are asked to write too. Those of a large
 * job look too rarely for that to help. Returns whether they were. */
static bool write_as_job_ends(void)
{
    if (writer.is_ending)
        return false;
    writer.is_ending = true;
    if (!write_snapshot() || (int64_t)writer.host.count >= writer.header.ranks ||
        writer.poll_ns > SECONDS_NS(1))
        return false;
    return snapshot_folder_post(writer.folder, REQUEST_NONE) > 0;
}

static void serve_requests(void)
{
    uint8_t requests[256];
    if (!writer.folder[0] && !snapshot_folder_find(&writer.destination, writer.folder)) {
        writer.folder[0] = '\0';
        return;
    }
    size_t count = snapshot_folder_read_requests(writer.folder, &writer.header.requests_read,
                                                 requests, sizeof requests);
    for (size_t index = 0; index < count; index++)
        if (requests[index] >= REQUEST_STOP && requests[index] <= REQUEST_DUMP) {
            find_ranks();
            struct replies replies = host_send_request(&writer.host, requests[index]);
            writer.header.replies = (uint32_t)replies.count;
            writer.header.dumps = (uint32_t)replies.dumps;
        }
    if (count)
        write_snapshot();
}

static void sleep_until(uint64_t monotonic_ns)
{
    struct timespec time = clock_timespec(monotonic_ns);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

/* The rank waits meanwhile, as the launcher may kill every host's writer once it goes on. */
static void write_before_rank_quits(void)
{
    enum { TIME_TO_WRITE_NS = NS_PER_S / 4 };
    if (!write_as_job_ends())
        return;
    uint64_t next_poll_ns = next_multiple_ns(writer.poll_ns);
    sleep_until(next_poll_ns);
    serve_requests();
    sleep_until(next_poll_ns + TIME_TO_WRITE_NS);
}

/* Senders wait until the pipe is empty, so a mark stands in for the messages while they are acted
 * on. */
static void read_news(void)
{
    static const struct writer_message mark = {.news = UINT64_MAX};
    if (write(PIPE, &mark, sizeof mark) != sizeof mark)
        leave(false);
    for (struct writer_message message;
         read(PIPE, &message, sizeof message) == sizeof message && message.news != mark.news;) {
        if (message.news == NEWS_REPORTED)
            leave(true);
        if (message.news == NEWS_RANK_QUITS) {
            write_before_rank_quits();
            continue;
        }
        writer.has_news_of_ranks = true;
        if (!writer.run_has_begun) {
            begin_schedule(message.monotonic_ns);
            find_ranks();
        }
        writer.run_has_begun = true;
    }
}

/* A child does it, since this process must answer when the hosts are asked. */
static void write_early_report(void)
{
    writer.early_report_ns = NEVER;
    if (host_lowest_rank(&writer.host)->state.rank != 0 || fork() != 0)
        return;
    close(PIPE);
    struct state_scan scan = {.is_quiet = true};
    for (size_t index = 0; index < writer.host.count; index++)
        scan_add(&scan, writer.host.members[index].state.path);
    jobs_group_with_snapshots(&scan);
    for (size_t index = 0; index < scan.job_count; index++)
        if (scan.jobs[index].running)
            recovered_report(&scan.jobs[index], NULL);
    _exit(EXIT_SUCCESS);
}

enum { WATCH_PIPE, WATCH_SIGNALS, WATCH_RANKS };

static void await_event(int signals)
{
    size_t count = WATCH_RANKS + writer.host.count;
    struct pollfd *watches = calloc(count, sizeof *watches);
    if (!watches)
        leave(false);
    for (size_t index = 0; index < count; index++)
        watches[index] = (struct pollfd){index == WATCH_PIPE ? PIPE
                                         : index == WATCH_SIGNALS
                                             ? signals
                                             : writer.host.members[index - WATCH_RANKS].exit_watch,
                                         POLLIN, 0};
    uint64_t next_ns =
        min_u64(min_u64(writer.next_poll_ns, writer.next_write_ns), writer.early_report_ns);
    struct timespec limit = clock_timespec(excess_u64(next_ns, now_ns()));
    ppoll(watches, count, &limit, NULL);
    for (size_t index = WATCH_RANKS; index < count; index++)
        writer.host.members[index - WATCH_RANKS].has_signalled = watches[index].revents != 0;
    if (watches[WATCH_PIPE].revents)
        read_news();
    struct signalfd_siginfo signal;
    if (watches[WATCH_SIGNALS].revents && read(signals, &signal, sizeof signal) > 0) {
        writer.is_ending = true;
        write_snapshot();
    }
    free(watches);
}

_Noreturn static void serve(void)
{
    /* A batch system sends these to all of a job's processes, and soon SIGKILL. */
    sigset_t warnings;
    sigemptyset(&warnings);
    sigaddset(&warnings, SIGTERM);
    sigaddset(&warnings, SIGINT);
    sigaddset(&warnings, SIGHUP);
    for (int signals = signalfd(-1, &warnings, SFD_NONBLOCK);; await_event(signals)) {
        struct census census = host_take_census(&writer.host, false);
        if (census.running == 0) {
            find_ranks();
            census = host_take_census(&writer.host, true);
        }
        if (census.reported == writer.host.count)
            leave(true);
        if (census.running == 0)
            leave_last_snapshot();
        if (census.died)
            write_as_job_ends();
        if (now_ns() >= writer.next_poll_ns) {
            if (writer.has_news_of_ranks)
                find_ranks();
            serve_requests();
            writer.next_poll_ns = next_multiple_ns(writer.poll_ns);
        }
        if (now_ns() >= writer.next_write_ns)
            write_snapshot();
        announce_job();
        if (now_ns() >= writer.early_report_ns)
            write_early_report();
    }
}

static uint64_t monotonic_at(int64_t unix_s)
{
    enum { FURTHEST_S = INT32_MAX };
    uint64_t wanted_ns = SECONDS_NS(min_u64((uint64_t)unix_s, (uint64_t)time(NULL) + FURTHEST_S));
    return now_ns() + excess_u64(wanted_ns, clock_read_ns(CLOCK_REALTIME));
}

static void plan_single_events(void)
{
    enum { POLLS_BEFORE_LIMIT = 3 };
    /* Slurm sets it from 23.02. */
    const char *limit = getenv("SLURM_JOB_END_TIME");
    int64_t limit_s = limit ? strtoll(limit, NULL, 10) : 0;
    if (limit_s > 0)
        writer.before_limit_ns =
            excess_u64(monotonic_at(limit_s), POLLS_BEFORE_LIMIT * writer.poll_ns);
    int64_t after_s = (int64_t)min_u64(setting_number(SETTING_REPORT_AFTER), INT32_MAX);
    writer.early_report_ns = after_s && !setting_value(SETTING_SUPERVISOR)[0]
                                 ? monotonic_at(writer.host.members->state.started_unix_s + after_s)
                                 : NEVER;
}

static void leave_job_s_surroundings(void)
{
    DIR *open_files = opendir("/proc/self/fd");
    for (const struct dirent *entry; open_files && (entry = readdir(open_files)) != NULL;) {
        int number = (int)strtol(entry->d_name, NULL, 10);
        if (number != PIPE && number != dirfd(open_files))
            close(number);
    }
    if (open_files)
        closedir(open_files);
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++)
        open("/dev/null", O_WRONLY);
    (void)!chdir("/");
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    const struct passwd *user = getenv("HOME") ? NULL : getpwuid(geteuid());
    if (user)
        setenv("HOME", user->pw_dir, true);
}

int main(int argc, char **argv)
{
    struct stat input;
    if (argc != 3 || fstat(PIPE, &input) != 0 || !S_ISFIFO(input.st_mode)) {
        fputs("This program is part of mpiprof, which starts it when it is needed.\n", stderr);
        return EXIT_FAILURE;
    }
    leave_job_s_surroundings();
    /* Fresh pages for each rank's copy would cost more than the copying. */
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    settings_load_quietly(environ);
    clock_start();
    writer.pipe_path = argv[2];
    if (!host_open(&writer.host, argv[1]))
        leave(false);
    describe_job();
    writer.poll_ns = schedule_poll_ns(writer.header.ranks);
    plan_single_events();
    begin_schedule(now_ns());
    serve();
}
