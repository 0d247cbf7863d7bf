/* Looks up what one loaded module exports, without the loader. Async-signal-safe. */
#ifndef MPIPROF_CORE_CODE_EXPORTS_H
#define MPIPROF_CORE_CODE_EXPORTS_H

#include "common/core/code/image.h"

/* The module's own definition of a function or variable. NULL if it has none, or no GNU hash table.
 */
void *image_export(const struct image *image, const char *name);

#endif
