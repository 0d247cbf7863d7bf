/* Paths in the commands that users are told to run. */
#ifndef MPIPROF_BASE_SHELL_WORD_H
#define MPIPROF_BASE_SHELL_WORD_H

#include "common/base/compiler.h"

#include <limits.h>

/* Room for any path, of which a byte takes at most nine. */
enum { SHELL_WORD_BYTES = 9 * PATH_MAX + 3 };

/* Quotes the word if a shell needs that, in printable ASCII. Returns `quoted`. */
const char *shell_word(const char *word, char quoted[SHELL_WORD_BYTES]) CORE_SYMBOL(shell_word);

#endif
