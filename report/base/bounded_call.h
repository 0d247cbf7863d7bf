/* Runs a library's code on input that could make it overflow a stack or never end. */
#ifndef MPIPROF_REPORT_BOUNDED_CALL_H
#define MPIPROF_REPORT_BOUNDED_CALL_H

#include <stddef.h>
#include <stdint.h>

/* Calls the function on a thread of its own, and waits. After about `most_cpu_ns` it is stopped at
 * any instruction, so by then it must hold no lock. If no thread can be had, it is not called. */
void bounded_call(void (*function)(void *context), void *context, size_t stack_bytes,
                  uint64_t most_cpu_ns);

#endif
