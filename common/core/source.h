/* How the core drives a source of measurements, without knowing which there are.
 *
 * The source NAME in common/sources/list.h defines NAME_source. A plug-in registers further hooks
 * once it is loaded. No hook is on a hot path: wrappers and handlers call their own code. */
#ifndef MPIPROF_CORE_SOURCE_H
#define MPIPROF_CORE_SOURCE_H

#include "common/core/source_status.h"

#include <stdbool.h>
#include <stddef.h>

struct profile;
struct thread;

/* Any hook may be NULL. Sources are called in the list's order, and plug-ins after them. The hooks
 * marked "reversed" go the other way, so that the two of a pair nest. */
struct source {
    /* The life cycle. These run inside surroundings_hold(), one at a time. */

    /* The process starts to record; the calling thread is attached. Reversed. */
    void (*open)(void);
    /* The measured time has begun anew, at the end of MPI's init. */
    void (*begin_run)(void);
    /* The measured time is about to end, for good. */
    void (*end_run)(void);
    /* The ledgers are about to be read, at either of those moments. */
    void (*update_ledgers)(uint64_t now_ticks);
    /* The records are about to be read for the report. Adds any rows that have no records. */
    void (*finish)(struct profile *profile);
    /* The job's report is at STEM.json. Writes any files that go with it. */
    void (*save_beside)(const char *stem);
    /* The state file is about to be removed. */
    void (*discard)(void);
    /* The same, before an exec or _exit() of a process that only awaited MPI. The exec may fail,
     * and the process go on. Outside any hold; must be async-signal-safe. */
    void (*skip_exit)(void);

    /* Selective profiling. These run on any thread, inside control_lock(), with the clock halted
     * and profiling_is_stopped at its new value. A source that checks that flag as it counts needs
     * neither `stop` nor `start`. */

    void (*stop)(void);
    void (*start)(void); /* reversed */
    /* Discards what was measured. Only called while profiling is stopped. */
    void (*reset)(void);
    /* Brings the records up to date for a dump. */
    void (*before_dump)(void);
    void (*after_dump)(void); /* reversed */

    /* Threads. The first three run on the program's stack, which may be small. */

    /* Whether a thread that the calling one creates now is a library's, and not to be measured. */
    bool (*hides_new_thread)(void);
    /* On a thread that is creating another. Returns what that one inherits. */
    uintptr_t (*thread_create)(void);
    /* On the new thread, before its routine. */
    void (*thread_start)(uintptr_t inherited);
    /* On a thread that has just got a ledger, at its first use of MPI, OpenMP or the API. */
    void (*thread_attach)(void);
    /* On such a thread as it exits, while its ledger is still open. Reversed. */
    void (*thread_exit)(struct thread *thread);

    /* The process has several threads or soon will, so one more does no harm. At most once, inside
     * control_lock(). */
    void (*own_thread_start)(void);
    /* Ends that thread and waits for it, as the main thread exits or the program must be alone. */
    void (*own_thread_end)(void);

    /* In the child of a fork, which records nothing unless `open` is called again. */
    void (*fork_child)(void);
};

enum { MOST_SOURCES = 32 };

/* For good; doing it again does nothing. Hooks of earlier events are not made up for. */
void source_register(const struct source *source) CORE_SYMBOL(source_register);

/* Ends in NULL, and only ever grows. */
extern const struct source *_Atomic registered_sources[] __attribute__((visibility("hidden")));

size_t source_count(void);

// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` is a bracketed list already
#define CALL_SOURCES(hook, arguments)                                                              \
    for (size_t source_index = 0; registered_sources[source_index]; source_index++)                \
        if (registered_sources[source_index]->hook)                                                \
    registered_sources[source_index]->hook arguments

#define CALL_SOURCES_REVERSED(hook, arguments)                                                     \
    for (size_t source_index = source_count(); source_index-- > 0;)                                \
        if (registered_sources[source_index]->hook)                                                \
    registered_sources[source_index]->hook arguments
// NOLINTEND(bugprone-macro-parentheses)

#endif
