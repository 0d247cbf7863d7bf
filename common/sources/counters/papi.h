/* The plug-in through which the core uses PAPI. Only read() may run beside another call. */
#ifndef MPIPROF_SOURCES_COUNTERS_PAPI_H
#define MPIPROF_SOURCES_COUNTERS_PAPI_H

#include "common/sources/counters/rows.h"

#include <sys/types.h>

#define PAPI_PLUGIN "papi"
#define PAPI_SYMBOL "mpiprof_papi"

struct papi_event {
    int code;
    int component;
    bool is_per_thread;
    bool may_not_exist; /* PAPI takes any software-defined name, and reads an unknown one as -1 */
};

/* A thread's running event sets: one for each component. */
struct papi_sets {
    size_t set_count;
    struct papi_set {
        int handle;
        uint32_t counters;
        bool is_multiplexed;
    } sets[MOST_COUNTERS];
};

struct papi_plugin {
    /* NULL if it worked. */
    const char *(*start)(void);

    /* False if PAPI has no such name. */
    bool (*find)(const char *name, struct papi_event *event);
    void (*list_names)(void (*take)(const char *name, void *context), void *context);

    /* Why PAPI cannot count the processor's events here, or NULL if it can. */
    const char *(*processor_problem)(void);

    /* Starts a count of the events in a mask, for a thread or, with 0, for the calling one. Gives
     * each that fails a problem. */
    void (*open)(struct papi_sets *all, pid_t thread, const struct papi_event *events,
                 uint32_t counters, const char **problems);

    /* On any thread. Sets the totals of the set's counters, unless it fails. */
    bool (*read)(const struct papi_set *set, int64_t totals[MOST_COUNTERS]);
    void (*close)(struct papi_sets *all);

    /* As a thread exits. PAPI crashes if it is then asked for a name on that thread. */
    void (*leave_thread)(void);
};

#endif
