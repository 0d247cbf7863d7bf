/* The user API's symbols, as both the real libraries and the dummy one export them. */
#ifndef MPIPROF_BASE_API_H
#define MPIPROF_BASE_API_H

#pragma GCC visibility push(default)

#include "include/mpiprof.h"

/* Fortran passes strings' lengths last. Older compilers set only their lower halves. */
void mpiprof_region_begin_(const char *name, uint32_t length);
void mpiprof_region_end_(const char *name, uint32_t length);
double mpiprof_region_seconds_(const char *name, uint32_t length);
int64_t mpiprof_region_calls_(const char *name, uint32_t length);
int64_t mpiprof_region_counter_(const char *name, const char *counter, uint32_t length,
                                uint32_t counter_length);

/* Follows the definitions of those that take no argument. */
#define FORTRAN_NAMES_OF_CONTROLS                                                                  \
    __attribute__((visibility("default"), alias("mpiprof_start"))) void mpiprof_start_(void);      \
    __attribute__((visibility("default"), alias("mpiprof_stop"))) void mpiprof_stop_(void);        \
    __attribute__((visibility("default"), alias("mpiprof_reset"))) void mpiprof_reset_(void);      \
    __attribute__((visibility("default"), alias("mpiprof_dump"))) void mpiprof_dump_(void);

#pragma GCC visibility pop

#endif
