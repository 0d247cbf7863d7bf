/* Runs a library's code on input that could make it overflow a stack or never end. */
#ifndef MPIPROF_REPORT_BOUNDED_CALL_H
#define MPIPROF_REPORT_BOUNDED_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Calls the function on a thread of its own, and waits. After about `most_cpu_ns` it is stopped at
 * any instruction, so by then it must hold no lock. False if it was stopped, or if no thread could
 * be had. */
bool bounded_call(void (*function)(void *context), void *context, size_t stack_bytes,
                  uint64_t most_cpu_ns);

#endif
