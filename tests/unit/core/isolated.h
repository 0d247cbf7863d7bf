/* Tests that need a process of their own: the core starts only once in each. */
#ifndef MPIPROF_TESTS_ISOLATED_H
#define MPIPROF_TESTS_ISOLATED_H

#include "tests/unit/unit.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

void run_isolated(void (*body)(void));

/* Runs in a child, in an empty temporary folder. Its environment holds only MPIPROF_STATE_DIR,
 * which names "state" there. A crash fails the test. */
#define ISOLATED_TEST(name)                                                                        \
    static void name##_body(void);                                                                 \
    TEST(name)                                                                                     \
    {                                                                                              \
        run_isolated(name##_body);                                                                 \
    }                                                                                              \
    static void name##_body(void)

/* Waits for a child. Returns whether it exited with 0. */
bool child_succeeds(pid_t child);

/* In an isolated test: sends standard error to a file, and gives what it has had so far. */
void capture_messages(void);
const char *captured_messages(void);

/* The start of a file, until the next call; "" if there is none. */
const char *contents_of(const char *path);
void write_file(const char *path, const char *text);
int count_entries(const char *folder);
int count_lines(const char *text);

/* The next number below `limit` in a sequence that is the same on every run. */
uint32_t seeded_below(uint64_t *seed, uint32_t limit);

#endif
