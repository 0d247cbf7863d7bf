#include "report/analysis/own_code.h"

#include "common/base/text.h"

/* The linker's stubs have a name in brackets. */
const char *entry_name(const struct code_function *entry)
{
    if (entry && entry->file && text_starts_with(entry->file, "<frozen importlib"))
        return "import";
    return entry && entry->name && entry->name[0] != '[' ? entry->name : NULL;
}

/* What a Python decorator puts before the function that the script named. */
static bool is_decorator(const struct code_function *function)
{
    const char *name = function->name;
    return strstr(name, "<locals>") ||
           (function->file && function->file == function->module &&
            text_has_word("wrapper wrapped inner public_api", name, strlen(name)));
}

static int fitness_as_entry(const struct code_function *function)
{
    return !entry_name(function) ? 0 : function->name && is_decorator(function) ? 1 : 2;
}

/* Such as a helper that an extension of Python happens to export. */
static bool is_inside(const struct code_function *function, const struct code_function *outer)
{
    return function && !outer->name && function->module == outer->module;
}

struct own_call own_call_of(const struct call_path *path)
{
    if (path && path->line->function->is_wait)
        path = path->caller;
    struct own_call call = {code_own_step(path), NULL};
    bool leaves_function = false;
    for (; call.step && path && path != call.step; path = path->caller) {
        const struct code_function *function = path->line->function;
        if (function->origin == ORIGIN_INTERPRETER) {
            /* What it asks of the C library is its own business. */
            if (call.entry && call.entry->origin == ORIGIN_SYSTEM)
                call.entry = NULL;
            continue;
        }
        leaves_function |= !path->inlined;
        if (leaves_function && (fitness_as_entry(function) >= fitness_as_entry(call.entry) ||
                                is_inside(call.entry, function)))
            call.entry = function;
    }
    return call;
}

struct phrase phrase_entry(const struct code_function *entry)
{
    enum { ENTRY_COLUMNS = 48 };
    const char *name = entry_name(entry);
    return phrase_keep_end(name ? phrase_function(&(struct source_place){.function = name})
                                : phrase_code(entry),
                           ENTRY_COLUMNS);
}

struct phrase phrase_code_line(const struct code_line *line)
{
    struct source_place place = code_line_place(line);
    return place.file ? phrase_place(&place) : phrase_entry(line->function);
}

struct phrase phrase_own_call(const struct code_function *entry, const struct code_line *line)
{
    if (!entry_name(entry))
        return phrase_code_line(line);
    return phrase_format("%s, called from %s", phrase_entry(entry).text,
                         phrase_code_line(line).text);
}
