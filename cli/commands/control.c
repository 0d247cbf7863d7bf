/* mpiprof control: stops, starts, resets or dumps the profile of a running job. The request goes to
 * its processes through their state files. */
#include "cli/commands.h"
#include "cli/states/jobs.h"
#include "cli/states/recovered.h"
#include "cli/usage.h"
#include "common/base/message.h"
#include "common/profile/state/selective.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct replies {
    size_t count; /* of the processes that did as asked */
    int dumps;    /* the highest number that one of them has given a dump */
};

enum { TIMEOUT_S = 10, POLL_NS = 1000000 };

enum stage { STAGE_DONE, STAGE_TO_POST, STAGE_POSTED };

struct exchange {
    const struct found_state *state;
    struct block *block;
    enum stage stage;
};

static struct process_record *process_of(const struct exchange *exchange)
{
    return (struct process_record *)exchange->block->records;
}

static void give_up(struct exchange *exchange, const char *problem)
{
    static bool complained;
    if (!complained)
        message_print("rank %d (process %d) is unchanged: %s.", (int)exchange->state->rank,
                      (int)exchange->state->pid, problem);
    complained = true;
    exchange->stage = STAGE_DONE;
}

static void open_exchange(struct exchange *exchange)
{
    int file = open(exchange->state->path, O_RDWR | O_NOFOLLOW);
    void *block = file < 0
                      ? MAP_FAILED
                      : mmap(NULL, STATE_BLOCK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (block == MAP_FAILED) {
        give_up(exchange, strerror(errno));
    } else {
        exchange->block = block;
        exchange->stage = STAGE_TO_POST;
    }
    if (file >= 0)
        close(file);
}

static bool replace_request(const struct exchange *exchange, uint32_t old, uint32_t request)
{
    return __atomic_compare_exchange_n(&process_of(exchange)->request, &old, request, false,
                                       __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static void advance(struct exchange *exchange, enum control_request request, bool is_late,
                    struct replies *replies)
{
    struct process_record *process = process_of(exchange);
    if (exchange->stage == STAGE_POSTED &&
        __atomic_load_n(&process->request, __ATOMIC_ACQUIRE) != request) {
        exchange->stage = STAGE_DONE;
        replies->count++;
        replies->dumps = (int)max_u64((uint64_t)replies->dumps, process->dumps);
    } else if (!process->takes_requests && !process->init_ticks &&
               (process->startup.init_began_ticks || process->startup.expected_ranks) &&
               !process->run_is_closed) {
        give_up(exchange, "it takes no requests until MPI has started, unless run with --paused");
    } else if (!process->takes_requests || process->run_is_closed) {
        give_up(exchange, process->run_is_closed
                              ? "its run has ended"
                              : "it takes no requests. Any program takes them if it is run with "
                                "--paused, until its main thread ends");
    } else if (is_late) {
        if (exchange->stage == STAGE_POSTED)
            replace_request(exchange, request, REQUEST_NONE);
        give_up(exchange, "it does not answer, and may be suspended");
    } else if (exchange->stage == STAGE_TO_POST &&
               replace_request(exchange, REQUEST_NONE, request)) {
        syscall(SYS_futex, &process->request, FUTEX_WAKE, 1);
        exchange->stage = STAGE_POSTED;
    }
}

/* Waits a few seconds at most, and complains of the first process that fails. */
static struct replies job_send_request(const struct found_job *job, enum control_request request)
{
    struct replies replies = {0};
    struct exchange *exchanges = calloc(job->count, sizeof *exchanges);
    if (!exchanges) {
        message_print("there is too little memory to reach the job.");
        return replies;
    }
    for (size_t index = 0; index < job->count; index++) {
        exchanges[index].state = &job->states[index];
        if (job->states[index].status == PROCESS_STATUS_RUNNING)
            open_exchange(&exchanges[index]);
    }
    uint64_t deadline_ns = clock_read_ns(CLOCK_MONOTONIC) + (uint64_t)TIMEOUT_S * NS_PER_S;
    for (bool any_open = true; any_open; nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL)) {
        bool is_late = clock_read_ns(CLOCK_MONOTONIC) > deadline_ns;
        any_open = false;
        for (struct exchange *exchange = exchanges; exchange < exchanges + job->count; exchange++) {
            if (exchange->stage != STAGE_DONE)
                advance(exchange, request, is_late, &replies);
            any_open |= exchange->stage != STAGE_DONE;
        }
    }
    for (size_t index = 0; index < job->count; index++)
        if (exchanges[index].block)
            munmap(exchanges[index].block, STATE_BLOCK_BYTES);
    free(exchanges);
    return replies;
}

static const struct action {
    const char *name;
    enum control_request request;
    const char *done;
} actions[] = {
    {"start", REQUEST_START, "Started"},
    {"stop", REQUEST_STOP, "Stopped"},
    {"reset", REQUEST_RESET, "Reset"},
    {"dump", REQUEST_DUMP, "Dumped"},
};

static const struct found_job *only_running_job(const struct state_scan *scan)
{
    const struct found_job *found = NULL;
    size_t count = 0;
    for (const struct found_job *job = scan->jobs; job < scan->jobs + scan->job_count; job++)
        if (job->running) {
            found = job;
            count++;
        }
    if (count == 0)
        message_print("no such job is running here. Run this on the job's hosts, with its "
                      "MPIPROF_STATE_DIR.");
    else if (count > 1)
        message_print("%zu jobs are running here. Choose one with --job; `mpiprof status` lists "
                      "them.",
                      count);
    return count == 1 ? found : NULL;
}

static bool act(const struct found_job *job, const struct action *action)
{
    struct replies replies = job_send_request(job, action->request);
    bool done = replies.count == job->running;
    if (replies.count && action->request == REQUEST_DUMP && !recovered_dump(job, replies.dumps))
        return false;
    if (replies.count)
        printf("%s the profile of job %d on %zu of its %d %s.\n", action->done,
               (int)job->states->pid, replies.count, (int)job->states->ranks,
               job->states->ranks == 1 ? "rank" : "ranks");
    return done;
}

int command_control(int argc, char **argv)
{
    const char *chosen = NULL;
    const struct usage usage = {
        "Usage: mpiprof control start|stop|reset|dump [STATE_DIR...] [--job NUMBER]\n\n"
        "Starts or stops profiling in a running job's ranks on this host, discards what they have\n"
        "measured, or writes a numbered report of it so far. The job itself runs on.",
        {
            {"job", "NUMBER", JOB_OPTION_HELP, .text = &chosen},
        },
        "  mpiprof run --paused -- mpirun -np 4 ./app &\n"
        "  mpiprof control start",
    };
    struct operands operands = usage_read_options(&usage, argc, argv);
    if (operands.count == 0)
        return usage_error("give an action (start, stop, reset, dump)");
    const struct action *action = actions;
    while (action < actions + COUNT_OF(actions) && strcasecmp(action->name, operands.words[0]) != 0)
        action++;
    if (action == actions + COUNT_OF(actions))
        return usage_error("\"%s\" is not an action (valid actions: start, stop, reset, dump)",
                           operands.words[0]);

    struct state_scan scan = {0};
    jobs_find(&scan, operands.words + 1);
    const struct found_job *job = jobs_choose(&scan, chosen) ? only_running_job(&scan) : NULL;
    bool done = job && act(job, action);
    scan_release(&scan);
    return done ? usage_finish_printing() : EXIT_FAILURE;
}
