/* Strings in fixed buffers. Each function cuts what does not fit and leaves a terminator. */
#ifndef MPIPROF_BASE_TEXT_H
#define MPIPROF_BASE_TEXT_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

void text_copy(char *buffer, size_t size, const char *text) CORE_SYMBOL(text_copy);

/* Adds to the string in the buffer. Returns whether all of it fitted. */
bool text_append(char *buffer, size_t size, const char *format, ...) CORE_SYMBOL(text_append)
    PRINTF_LIKE(3);

/* Unlike isspace(), it ignores the program's locale. */
static inline bool text_is_blank(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

/* Whether a Unicode character reorders the text around it, so that it reads as something else. */
static inline bool sets_direction(uint32_t character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* Copies at most `length` bytes of text, less the white space around them. */
void text_copy_trimmed(char *buffer, size_t size, const char *text, size_t length)
    CORE_SYMBOL(text_copy_trimmed);

/* Reads the start of a file. Returns its length in the buffer: 0 if it cannot be read. */
size_t text_read_file(const char *path, char *buffer, size_t size) CORE_SYMBOL(text_read_file);

/* What follows the last slash. */
const char *text_base_name(const char *path) CORE_SYMBOL(text_base_name);

bool text_starts_with(const char *text, const char *prefix) CORE_SYMBOL(text_starts_with);

/* Where the first `length` bytes of `word` are an entry of a list, or NULL. `compare` is strncmp or
 * strncasecmp. */
const char *text_find_word(const char *list, const char *separators, const char *word,
                           size_t length, int (*compare)(const char *, const char *, size_t))
    CORE_SYMBOL(text_find_word);

/* Whether they are one of `words`, which single spaces divide. */
bool text_has_word(const char *words, const char *word, size_t length) CORE_SYMBOL(text_has_word);

/* Whether the text starts with one of such words. */
bool text_starts_with_any(const char *text, const char *words) CORE_SYMBOL(text_starts_with_any);

#endif
