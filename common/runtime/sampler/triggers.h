/* What raises the sample signal in a thread: a clock, and perhaps an event. Neither can interrupt a
 * system call, outlive an exec, reach the child of a fork or hold a descriptor. */
#ifndef MPIPROF_RUNTIME_SAMPLER_TRIGGERS_H
#define MPIPROF_RUNTIME_SAMPLER_TRIGGERS_H

#include "common/profile/sample_records.h"

#include <signal.h>
#include <sys/types.h>

struct perf_trigger {
    void *page;            /* whose mapping keeps the event alive; NULL if there is none */
    int closed_descriptor; /* which the kernel still names in the signal */
};

/* Zeroed, they are disarmed. */
struct triggers {
    bool has_timer;
    int timer;
    struct perf_trigger clock, event;
};

/* Reads the settings, tries what they ask for, and describes what will be done. What cannot be had
 * gets a warning and a note. */
void triggers_choose(struct sampling_record *chosen);

/* For any thread of this process. False if the kernel refused one of them. */
bool triggers_arm(struct triggers *triggers, pid_t thread);

/* Async-signal-safe. */
void triggers_disarm(struct triggers *triggers);

/* What a signal stands for: nothing if it came from elsewhere. */
struct sample_weight triggers_weigh(const struct triggers *triggers, const siginfo_t *signal);

#endif
