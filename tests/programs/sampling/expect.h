#ifndef MPIPROF_TESTS_SAMPLING_EXPECT_H
#define MPIPROF_TESTS_SAMPLING_EXPECT_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s (errno %d)\n", __LINE__, #condition, errno);              \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

#endif
