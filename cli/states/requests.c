#include "cli/states/requests.h"

#include "common/base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { POLL_NS = 1000000 };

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

struct replies job_send_request(const struct found_job *job, enum control_request request)
{
    struct replies replies = {0};
    struct exchange *exchanges = calloc(job->count, sizeof *exchanges);
    if (!exchanges) {
        message_print("there is too little memory to reach the job.");
        return replies;
    }
    for (size_t index = 0; index < job->count; index++) {
        exchanges[index].state = &job->states[index];
        if (job->states[index].status == PROCESS_STATUS_RUNNING && job->states[index].has_file)
            open_exchange(&exchanges[index]);
    }
    uint64_t deadline_ns = clock_read_ns(CLOCK_MONOTONIC) + (uint64_t)REQUEST_TIMEOUT_S * NS_PER_S;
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
