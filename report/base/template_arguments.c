#include "report/base/template_arguments.h"

#include "common/base/text.h"

#include <ctype.h>
#include <string.h>

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Of the piece that `next` starts: one byte, or all of one whose angle brackets pair with none. */
static size_t piece_bytes(const char *next, char before)
{
    static const char *const pieces[] = {
        "operator<=>", "operator<<", "operator>>", "operator->", "operator<", "operator>", ")<(",
        ")>(",         ")<=(",       ")>=(",       ")<<(",       ")>>(",      "'<'",       "'>'"};
    bool may_start = *next == ')' || *next == '\'' || (*next == 'o' && !is_in_word(before));
    for (size_t index = 0; may_start && index < COUNT_OF(pieces); index++)
        if (text_starts_with(next, pieces[index]))
            return strlen(pieces[index]);
    return 1;
}

void empty_template_arguments(char *name)
{
    size_t depth = 0;
    char *kept = name, before = '\0';
    for (const char *next = name; *next;) {
        size_t bytes = piece_bytes(next, before);
        char first = *next;
        before = next[bytes - 1];
        depth -= first == '>' && depth > 0;
        if (depth == 0) {
            memmove(kept, next, bytes);
            kept += bytes;
        }
        depth += first == '<';
        next += bytes;
    }
    *kept = '\0';
}
