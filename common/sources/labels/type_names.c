#include "common/sources/labels/type_names.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MANGLED_BYTES = 4096, SHORT_NAME_BYTES = 60 };

#define ANONYMOUS "(anonymous namespace)::"

static type_demangler *_Atomic demangle;

void type_names_use(type_demangler *demangler)
{
    if (demangler)
        demangle = demangler;
}

/* Drops what lies between two brackets, and with `and_brackets` those too. */
static void drop_bracketed(char *name, char opening, char closing, bool and_brackets)
{
    char *kept = name;
    int depth = 0;
    for (const char *next = name; *next; next++) {
        bool is_bracket = *next == opening || (*next == closing && depth > 0);
        depth -= is_bracket && *next == closing;
        if (depth == 0 && !(is_bracket && and_brackets))
            *kept++ = *next;
        depth += *next == opening;
    }
    *kept = '\0';
}

static void drop_all(char *name, const char *part)
{
    for (char *found; (found = strstr(name, part)) != NULL;)
        memmove(found, found + strlen(part), strlen(found + strlen(part)) + 1);
}

/* Clang's $_0 is the first lambda of its file. Frees the name if it returns another. */
static char *spell_clang_lambdas(char *name)
{
    for (char *mark, *rest, *spelled; (mark = strstr(name, "$_")) != NULL; name = spelled) {
        unsigned long number = strtoul(mark + strlen("$_"), &rest, 10);
        if (rest == mark + strlen("$_") || asprintf(&spelled, "%.*s{lambda#%lu}%s",
                                                    (int)(mark - name), name, number + 1, rest) < 0)
            break;
        free(name);
    }
    return name;
}

/* Only a class can be a functor or a tag. A label such as "i" must not be taken for int. */
static char *spell_class(const char *text, size_t length)
{
    if (!length || !strchr("123456789NZ", text[0]))
        return NULL;
    int status;
    char *mangled = strndup(text, length);
    char *name = mangled ? demangle(mangled, NULL, NULL, &status) : NULL;
    free(mangled);
    if (!name)
        return NULL;
    drop_all(name, ANONYMOUS);
    drop_bracketed(name, '(', ')', true);
    drop_all(name, " const");
    if (strlen(name) > SHORT_NAME_BYTES)
        drop_bracketed(name, '<', '>', false);
    return spell_clang_lambdas(name);
}

char *type_name_spell(const char *text, size_t length)
{
    if (!demangle || length > MOST_MANGLED_BYTES)
        return NULL;
    const char *slash = memchr(text, '/', length);
    char *functor = spell_class(text, slash ? (size_t)(slash - text) : length);
    if (!functor || !slash)
        return functor;
    char *tag = spell_class(slash + 1, (size_t)(text + length - slash - 1)), *both = NULL;
    if (tag && asprintf(&both, "%s/%s", functor, tag) < 0)
        both = NULL;
    free(functor);
    free(tag);
    return both;
}
