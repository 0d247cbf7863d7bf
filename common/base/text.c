#include "common/base/text.h"

#include "common/base/descriptor_turns.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void text_copy(char *buffer, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);
    memcpy(buffer, text, length);
    buffer[length] = '\0';
}

bool text_append(char *buffer, size_t size, const char *format, ...)
{
    size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
    return added >= 0 && (size_t)added < size - used;
}

void text_copy_trimmed(char *buffer, size_t size, const char *text, size_t length)
{
    const char *end = text + strnlen(text, length);
    while (text < end && text_is_blank(*text))
        text++;
    while (text < end && text_is_blank(end[-1]))
        end--;
    text_copy(buffer, min_u64(size, (size_t)(end - text) + 1), text);
}

size_t text_read_file(const char *path, char *buffer, size_t size)
{
    size_t length = 0;
    DESCRIPTOR_TURN(wait);
    FILE *file = fopen(path, "re");
    if (file) {
        length = fread(buffer, 1, size - 1, file);
        fclose(file);
    }
    buffer[length] = '\0';
    return length;
}

const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *text_find_word(const char *list, const char *separators, const char *word,
                           size_t length, int (*compare)(const char *, const char *, size_t))
{
    for (; *list; list += strspn(list, separators)) {
        size_t listed = strcspn(list, separators);
        if (listed == length && compare(list, word, length) == 0)
            return list;
        list += listed;
    }
    return NULL;
}

bool text_has_word(const char *words, const char *word, size_t length)
{
    return text_find_word(words, " ", word, length, strncmp);
}

bool text_starts_with_any(const char *text, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (strncmp(text, words, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}
