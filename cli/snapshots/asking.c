#include "cli/snapshots/asking.h"

#include "cli/progress.h"
#include "cli/snapshots/file.h"
#include "cli/snapshots/schedule.h"

/* The first allows for clocks that differ, and the second for a busy file system. */
enum { OVERDUE_S = 600, LEEWAY_S = 2, LOOKS_PER_POLL = 20 };

struct tally {
    int64_t ranks;
    int64_t states; /* in snapshots that are answers, or their hosts' last */
    size_t silent_hosts;
    bool is_overdue; /* on every host */
    struct replies replies;
};

static struct tally count_answers(const char *folder, int64_t ranks, uint64_t request_count)
{
    glob_t files = snapshot_folder_files(folder);
    struct tally tally = {.ranks = ranks, .is_overdue = files.gl_pathc > 0};
    for (size_t index = 0; index < files.gl_pathc; index++) {
        struct snapshot_header header;
        if (snapshot_read_header(files.gl_pathv[index], &header))
            continue;
        bool is_answer = header.requests_read >= request_count;
        tally.ranks = header.ranks;
        tally.is_overdue &= time(NULL) - (int64_t)header.gap_s - OVERDUE_S > header.written_unix_s;
        if (is_answer || header.is_last)
            tally.states += header.state_count;
        else
            tally.silent_hosts++;
        if (is_answer) {
            tally.replies.count += header.replies;
            tally.replies.dumps = (int)max_u64((uint64_t)tally.replies.dumps, header.dumps);
        }
    }
    globfree(&files);
    return tally;
}

static bool is_whole(const struct tally *tally)
{
    return tally->states >= tally->ranks && tally->silent_hosts == 0;
}

struct answers hosts_ask(const char *folder, int64_t ranks, enum control_request request)
{
    struct tally tally = count_answers(folder, ranks, UINT64_MAX);
    if (is_whole(&tally) || tally.is_overdue)
        return (struct answers){.request_count = UINT64_MAX};
    uint64_t request_count = snapshot_folder_post(folder, request);
    if (!request_count)
        return (struct answers){0};
    uint64_t poll_ns = schedule_poll_ns(tally.ranks);
    uint64_t deadline_ns = clock_read_ns(CLOCK_MONOTONIC) + 2 * poll_ns +
                           SECONDS_NS(LEEWAY_S + (request ? REQUEST_TIMEOUT_S : 0));
    progress_say("waiting for the job's hosts");
    struct timespec pause = clock_timespec(poll_ns / LOOKS_PER_POLL);
    /* The folder goes when the job ends well. */
    do {
        nanosleep(&pause, NULL);
        tally = count_answers(folder, tally.ranks, request_count);
    } while (!is_whole(&tally) && clock_read_ns(CLOCK_MONOTONIC) < deadline_ns &&
             snapshot_folder_is_own(folder));
    progress_clear();
    return (struct answers){request_count, tally.replies};
}
