#include "report/analysis/own_code.h"

/* The linker's stubs have a name in brackets. */
const char *entry_name(const struct code_function *entry)
{
    return entry && entry->name && entry->name[0] != '[' ? entry->name : NULL;
}

struct own_call own_call_of(const struct call_path *path)
{
    if (path && path->line->function->is_wait)
        path = path->caller;
    struct own_call call = {code_own_step(path), NULL};
    bool leaves_function = false;
    for (; call.step && path != call.step; path = path->caller) {
        const struct code_function *function = path->line->function;
        if (function->origin == ORIGIN_INTERPRETER) {
            /* What it asks of the C library is its own business. */
            if (call.entry && call.entry->origin == ORIGIN_SYSTEM)
                call.entry = NULL;
            continue;
        }
        leaves_function |= !path->inlined;
        if (leaves_function && (entry_name(function) || !entry_name(call.entry)))
            call.entry = function;
    }
    return call;
}

struct phrase phrase_entry(const struct code_function *entry)
{
    enum { ENTRY_COLUMNS = 48 };
    return phrase_keep_end(phrase_code(entry), ENTRY_COLUMNS);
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
