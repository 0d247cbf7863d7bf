/* Programs on disk. */
#ifndef MPIPROF_CLI_EXECUTABLE_H
#define MPIPROF_CLI_EXECUTABLE_H

#include <libelf.h>
#include <limits.h>
#include <stdbool.h>

/* As execvp() would. */
bool executable_find(const char *program, char path[PATH_MAX]);

bool executable_is_static(Elf *elf);

#endif
