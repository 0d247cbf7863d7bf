/* Linkage and code-generation marks, and the smallest helpers. */
#ifndef MPIPROF_BASE_COMPILER_H
#define MPIPROF_BASE_COMPILER_H

#include <stdint.h>

/* Ends the declaration of something that the core library exports. The core shares a symbol
 * namespace with the profiled program, so the linker sees each name with a prefix. */
#define CORE_SYMBOL(name) __asm__("mpiprof_core_" #name) __attribute__((visibility("default")))

/* Starts the definition of something that a front library or a plug-in exports as it is named. */
#define EXPORTED __attribute__((visibility("default")))

/* Reached with one load. A library loaded by dlopen gets about 1,600 bytes of it: words only. */
#define FAST_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOT_INLINE __attribute__((noinline))
#define COLD __attribute__((cold, noinline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* a - b, or 0 where that would be negative. */
static inline uint64_t excess_u64(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

#endif
