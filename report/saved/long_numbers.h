/* jansson refuses a whole number that needs more than 64 bits. This stands between a file and
 * jansson, and puts such a number in quotes. */
#ifndef MPIPROF_REPORT_SAVED_LONG_NUMBERS_H
#define MPIPROF_REPORT_SAVED_LONG_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>

/* A number with fewer digits always fits. */
enum { LONG_NUMBER_DIGITS = 19 };

/* Zeroed, but for its source. */
struct long_numbers {
    int (*read)(void *source); /* the next byte, or EOF */
    void *source;
    bool in_string, in_escape;
    int before;      /* the last byte that was read */
    int waiting[64]; /* were read, and are still to be handed on */
    size_t next, count;
};

/* The next byte, or EOF. */
int long_numbers_next(struct long_numbers *filter);

#endif
