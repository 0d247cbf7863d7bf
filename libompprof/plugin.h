/* What the OpenMP plug-in offers the entries that the front libraries export. There is one copy of
 * it in a process, however many front libraries are loaded. */
#ifndef MPIPROF_OMPPROF_PLUGIN_H
#define MPIPROF_OMPPROF_PLUGIN_H

#include "libompprof/gomp_entries.h"

#define OPENMP_PLUGIN "openmp"
#define OPENMP_START_TOOL_SYMBOL "mpiprof_openmp_start_tool"
#define OPENMP_WRAP_GOMP_SYMBOL "mpiprof_openmp_wrap_gomp"

struct ompt_start_tool_result_t;

/* Answers a runtime's call of ompt_start_tool(). */
typedef struct ompt_start_tool_result_t *start_tool_function(void);

#define GOMP_ENTRY_NUMBER(name, shape, words) ENTRY_##name,
enum gomp_entry { GOMP_ENTRIES(GOMP_ENTRY_NUMBER) GOMP_ENTRY_COUNT };

struct gomp_functions {
    void *entries[GOMP_ENTRY_COUNT]; /* NULL where an old libgomp lacks one */
    int (*get_num_threads)(void);
    int (*get_thread_num)(void);
    int (*get_num_devices)(void);
};

/* The wrappers for a libgomp, by entry; NULL if it is not to be measured. Any thread may ask, any
 * number of times. */
typedef void *const *wrap_gomp_function(const struct gomp_functions *libgomp);

#endif
