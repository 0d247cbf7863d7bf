#include "common/base/shell_word.h"

#include "common/base/text.h"

#include <string.h>

const char *shell_word(const char *word, char quoted[SHELL_WORD_BYTES])
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                               "/._-+,:@%";
    const char *quote = word[strspn(word, safe)] ? "'" : "";
    text_copy(quoted, SHELL_WORD_BYTES, quote);
    for (; *word; word++)
        if (*word == '\'')
            text_append(quoted, SHELL_WORD_BYTES, "'\\''");
        else if (*word < ' ' || *word > '~')
            text_append(quoted, SHELL_WORD_BYTES, "'$'\\x%02x''", (unsigned char)*word);
        else
            text_append(quoted, SHELL_WORD_BYTES, "%c", *word);
    text_append(quoted, SHELL_WORD_BYTES, "%s", quote);
    return quoted;
}
