/* Tells whether two paths lead to one file. */
#ifndef MPIPROF_REPORT_SAME_FILE_H
#define MPIPROF_REPORT_SAME_FILE_H

#include <stdbool.h>
#include <sys/stat.h>

static inline bool are_one_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

#endif
