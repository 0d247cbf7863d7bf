/* libFuzzer's interface. Each *_fuzzer.c is a target, which tests/jobs/sanitized_fuzzers.py builds
 * and runs. */
#ifndef MPIPROF_TESTS_FUZZER_H
#define MPIPROF_TESTS_FUZZER_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

#endif
