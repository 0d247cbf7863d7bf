/* Wide numbers in decimal, which libc neither writes nor reads. */
#ifndef MPIPROF_REPORT_DIGITS_H
#define MPIPROF_REPORT_DIGITS_H

#include "common/profile/numbers.h"

#include <stdbool.h>

/* Returned by value, so that it can be a printf's argument. */
struct digits {
    char text[40];
};

/* The number must not be negative. */
struct digits digits_of(wide_int number);

/* False unless the text is only digits, of a number up to WIDE_MAX. */
bool digits_read(const char *text, wide_int *number);

#endif
