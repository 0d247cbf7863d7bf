#include "cli/states/asking.h"

#include "common/base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PATIENCE_S = 10, LOOK_NS = 1000000 };

enum stage { STAGE_OVER, STAGE_TO_POST, STAGE_POSTED };

struct question {
    const struct found_state *state;
    struct block *block;
    enum stage stage;
};

static struct process_record *process_of(const struct question *question)
{
    return (struct process_record *)question->block->records;
}

static void give_up(struct question *question, const char *problem)
{
    static bool complained;
    if (!complained)
        message_print("rank %d (process %d) is unchanged: %s.", (int)question->state->rank,
                      (int)question->state->pid, problem);
    complained = true;
    question->stage = STAGE_OVER;
}

static void open_question(struct question *question)
{
    int file = open(question->state->path, O_RDWR | O_NOFOLLOW);
    void *block = file < 0
                      ? MAP_FAILED
                      : mmap(NULL, STATE_BLOCK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (block == MAP_FAILED) {
        give_up(question, strerror(errno));
    } else {
        question->block = block;
        question->stage = STAGE_TO_POST;
    }
    if (file >= 0)
        close(file);
}

static bool replace_request(const struct question *question, uint32_t old, uint32_t request)
{
    return __atomic_compare_exchange_n(&process_of(question)->request, &old, request, false,
                                       __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static void advance(struct question *question, enum window_request request, bool is_late,
                    struct answers *answers)
{
    struct process_record *process = process_of(question);
    if (question->stage == STAGE_POSTED &&
        __atomic_load_n(&process->request, __ATOMIC_ACQUIRE) != request) {
        question->stage = STAGE_OVER;
        answers->count++;
        answers->dumps = (int)max_u64((uint64_t)answers->dumps, process->dumps);
    } else if (!process->takes_requests || process->run_is_closed) {
        give_up(question, process->run_is_closed
                              ? "its run has ended"
                              : "it takes no requests. Any program takes them if it is run with "
                                "--paused, until its main thread ends");
    } else if (is_late) {
        if (question->stage == STAGE_POSTED)
            replace_request(question, request, REQUEST_NONE);
        give_up(question, "it does not answer, and may be suspended");
    } else if (question->stage == STAGE_TO_POST &&
               replace_request(question, REQUEST_NONE, request)) {
        syscall(SYS_futex, &process->request, FUTEX_WAKE, 1);
        question->stage = STAGE_POSTED;
    }
}

struct answers job_ask(const struct found_job *job, enum window_request request)
{
    struct answers answers = {0};
    struct question *questions = calloc(job->count, sizeof *questions);
    if (!questions) {
        message_print("there is too little memory to reach the job.");
        return answers;
    }
    for (size_t index = 0; index < job->count; index++) {
        questions[index].state = &job->states[index];
        if (job->states[index].status == PROCESS_STATUS_RUNNING)
            open_question(&questions[index]);
    }
    uint64_t deadline_ns = clock_read_ns(CLOCK_MONOTONIC) + (uint64_t)PATIENCE_S * NS_PER_S;
    for (bool any_open = true; any_open; nanosleep(&(struct timespec){.tv_nsec = LOOK_NS}, NULL)) {
        bool is_late = clock_read_ns(CLOCK_MONOTONIC) > deadline_ns;
        any_open = false;
        for (struct question *question = questions; question < questions + job->count; question++) {
            if (question->stage != STAGE_OVER)
                advance(question, request, is_late, &answers);
            any_open |= question->stage != STAGE_OVER;
        }
    }
    for (size_t index = 0; index < job->count; index++)
        if (questions[index].block)
            munmap(questions[index].block, STATE_BLOCK_BYTES);
    free(questions);
    return answers;
}
