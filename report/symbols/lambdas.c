#include "report/symbols/lambdas.h"

#include "common/base/text.h"
#include "report/base/template_arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool may_be_lambda(const char *name)
{
    return strstr(name, "operator()") != NULL;
}

/* Each compiler, and each of debug information and symbols, has its own spelling. */
static bool starts_closure(const char *part)
{
    return text_starts_with_any(part, "{lambda {unnamed# $_ <>");
}

/* The first and last closure among the parts of a name. False if the last part is not its call. */
static bool find_closures(char *name, char **first, char **last)
{
    char *before = NULL, *part = name;
    int depth = 0;
    *first = starts_closure(name) ? name : NULL;
    for (char *next = name; *next; next++) {
        depth += (*next == '(' || *next == '{') - (*next == ')' || *next == '}');
        if (depth != 0 || next[0] != ':' || next[1] != ':')
            continue;
        before = part;
        part = next + strlen("::");
        if (!*first && starts_closure(part))
            *first = part;
    }
    *last = before;
    return *first && before && starts_closure(before) && text_starts_with(part, "operator()");
}

static bool is_call_operator(const char *start, const char *parenthesis)
{
    size_t length = strlen("operator");
    return (size_t)(parenthesis - start) >= length &&
           text_starts_with(parenthesis - length, "operator()");
}

/* A mangled local name has its function's parameters, and a template's return type too. */
static const char *without_types(char *function)
{
    char *start = function, *parameters = NULL;
    int depth = 0;
    for (char *next = function; *next; next++) {
        if (depth == 0 && *next == ':')
            parameters = NULL;
        else if (depth == 0 && *next == '(' && next > start && next[-1] != ':' &&
                 !is_call_operator(start, next))
            parameters = next;
        else if (depth == 0 && *next == ' ' && !parameters)
            start = next + 1;
        depth += (*next == '(') - (*next == ')');
    }
    if (parameters && parameters > start)
        *parameters = '\0';
    return start;
}

static long number_of(const char *closure)
{
    if (text_starts_with(closure, "$_"))
        return strtol(closure + strlen("$_"), NULL, 10) + 1;
    const char *mark = strchr(closure, '#');
    return mark ? strtol(mark + 1, NULL, 10) : 1;
}

char *name_if_lambda(char *name, int line)
{
    char *plain = name && may_be_lambda(name) ? strdup(name) : NULL, *first, *last, *made = NULL;
    if (plain)
        empty_template_arguments(plain);
    if (plain && find_closures(plain, &first, &last)) {
        long number = line > 0 ? line : number_of(last);
        *(first > plain ? first - strlen("::") : first) = '\0';
        if (asprintf(&made, "lambda %s%ld%s%s", line > 0 ? "at line " : "", number,
                     plain[0] ? " in " : "", without_types(plain)) < 0)
            made = NULL;
    }
    free(plain);
    if (made)
        free(name);
    return made ? made : name;
}
