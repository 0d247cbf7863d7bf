#include "report/analysis/samples/code.h"

#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/samples/stacks.h"
#include "report/base/figures.h"

/* The compiler writes it to call the main program, and gives it some line of that. */
static bool is_fortrans_main(const struct code_function *function)
{
    const char *ending = function->file ? strrchr(function->file, '.') : NULL;
    return name_order(function->name, "main") == 0 && ending &&
           (ending[1] == 'f' || ending[1] == 'F');
}

static const struct call_path *extend(struct code *code, const struct call_path *caller,
                                      const struct code_function *function,
                                      const struct frame_row *frame, bool inlined)
{
    struct code_line example = {catalogue_item(&code->functions, function), NULL, UNKNOWN};
    if (frame && frame->file && frame->line > 0) {
        example.file = frame->file;
        example.number = frame->line;
    }
    const struct code_line *line = example.function ? catalogue_item(&code->lines, &example) : NULL;
    if (!line)
        return NULL;
    bool at_start = !caller || caller->only_starts_up;
    bool starts_up =
        at_start && (function->origin == ORIGIN_SYSTEM ||
                     name_order(function->name, "_start") == 0 || is_fortrans_main(function));
    if (at_start && !starts_up && !function->is_wait)
        caller = NULL;
    return catalogue_item(&code->paths,
                          &(struct call_path){caller, line, inlined && caller, starts_up});
}

static struct code_function unnamed_code_of(const struct profile *profile, const char *module)
{
    if (!module)
        return (struct code_function){0};
    const struct module_row *listed =
        profile_find(profile, ROWS_MODULES, &(struct module_row){.module = module});
    const char *path = listed ? listed->path : module;
    return (struct code_function){.module = module, .module_name = text_base_name(path)};
}

static const char *nearest_name(const struct call_path *path)
{
    if (!path || path->only_starts_up)
        return NULL;
    const struct code_function *function = path->line->function;
    return function->name ? function->name : function->under;
}

static const struct call_path *add_frame(struct code *code, const struct call_path *caller,
                                         struct code_function function,
                                         const struct frame_row *frame, bool inlined)
{
    function.under = function.name || !function.module ? NULL : nearest_name(caller);
    size_t count = code->functions.count;
    struct code_function *listed = catalogue_item(&code->functions, &function);
    if (!listed)
        return NULL;
    if (code->functions.count > count && function.module) {
        listed->origin =
            owners_origin_of(&code->owners, function.module,
                             function.file ? function.file : frame->file, function.name);
        listed->is_library = listed->origin != ORIGIN_OWN || function.under;
    }
    listed->is_main |=
        is_main_function(function.name) ||
        (caller && caller->only_starts_up && is_fortrans_main(caller->line->function));
    return extend(code, caller, listed, frame, inlined);
}

/* A place that the debug information does not cover has no frames, and may have a name. */
static const struct call_path *add_place(struct code *code, const struct call_path *path,
                                         const struct stack_row *stack)
{
    const struct profile *profile = code->profile;
    struct code_function unnamed = unnamed_code_of(profile, stack->module);
    size_t count = 0;
    const struct frame_row *frames = frames_find(profile, stack->module, stack->offset, &count);
    if (count == 0) {
        struct source_place place = place_of(profile, stack->module, stack->offset);
        unnamed.name = place.function;
        return add_frame(code, path, unnamed,
                         &(struct frame_row){.file = place.file, .line = place.line}, false);
    }
    for (size_t depth = count; depth-- > 0;) {
        struct code_function function = unnamed;
        function.name = frames[depth].function;
        function.file = frames[depth].function_file;
        path = add_frame(code, path, function, &frames[depth], depth + 1 < count);
    }
    return path;
}

/* `pending` has room for the deepest stack. */
static void add_stack(struct code *code, const struct stack_row *stack,
                      const struct stack_row **pending)
{
    const struct stack_row *first = code->profile->sets[ROWS_STACKS].rows;
    size_t count = 0;
    for (; stack && !code->stack_paths[stack - first];
         stack = stack_find(code->profile, stack->caller))
        pending[count++] = stack;
    const struct call_path *path = stack ? code->stack_paths[stack - first] : NULL;
    while (count-- > 0)
        path = code->stack_paths[pending[count] - first] = add_place(code, path, pending[count]);
}

void code_open(struct code *code, const struct profile *profile, struct arena *arena)
{
    *code = (struct code){
        .profile = profile,
        .owners = owners_decide(profile, arena),
        .functions = CATALOGUE_OF(struct code_function, module_name, arena),
        .lines = catalogue_open(sizeof(struct code_line), sizeof(struct code_line), arena),
        .paths = CATALOGUE_OF(struct call_path, inlined, arena),
        .stack_paths = arena_array(arena, profile->sets[ROWS_STACKS].count, sizeof(void *)),
    };
    const struct stack_row **pending = arena_array(arena, STACK_DEPTH_LIMIT, sizeof(void *));
    FOR_EACH_ROW (stack_row, stack, profile, ROWS_STACKS)
        if (pending && code->stack_paths)
            add_stack(code, stack, pending);
}

static int by_name(const void *a, const void *b)
{
    return code_function_order(a, b);
}

void code_close(struct code *code)
{
    catalogue_close(&code->functions, by_name);
    catalogue_close(&code->lines, NULL);
    catalogue_close(&code->paths, NULL);
    for (size_t index = 1; index < code->functions.count; index++) {
        struct code_function *a = code->functions.items[index - 1];
        struct code_function *b = code->functions.items[index];
        if (a->name && a->name == b->name)
            a->has_namesake = b->has_namesake = true;
    }
}

const struct call_path *code_listed_path(const struct code *code, int64_t stack)
{
    const struct stack_row *first = code->profile->sets[ROWS_STACKS].rows;
    const struct stack_row *row = stack_find(code->profile, stack);
    return row && code->stack_paths ? code->stack_paths[row - first] : NULL;
}

const struct call_path *code_path_of(struct code *code, int64_t stack)
{
    const struct call_path *path = code_listed_path(code, stack);
    return path ? path : extend(code, NULL, &(struct code_function){0}, NULL, false);
}

const struct call_path *code_wait_under(struct code *code, int64_t stack, const char *name)
{
    return extend(code, code_listed_path(code, stack),
                  &(struct code_function){.name = name, .is_wait = true}, NULL, false);
}

/* The step, and those that it was inlined into. */
static const struct call_path *without_callers(struct code *code, const struct call_path *step)
{
    const struct call_path *caller = step->inlined ? without_callers(code, step->caller) : NULL;
    return catalogue_item(&code->paths, &(struct call_path){caller, step->line, caller != NULL,
                                                            step->only_starts_up});
}

const struct call_path *code_wait_at_line(struct code *code, int64_t stack, const char *name)
{
    const struct call_path *step = code_own_step(code_listed_path(code, stack));
    return extend(code, step ? without_callers(code, step) : NULL,
                  &(struct code_function){.name = name, .is_wait = true}, NULL, false);
}

const struct call_path *code_own_step(const struct call_path *path)
{
    const struct call_path *outside_system = NULL, *step = path;
    for (; step && step->line->function->is_library; step = step->caller) {
        const struct code_function *function = step->line->function;
        if (!outside_system && function->origin != ORIGIN_SYSTEM && !function->under)
            outside_system = step;
    }
    if (step && step->line->function->module && !step->only_starts_up)
        return step;
    if (outside_system)
        return outside_system;
    return path && path->line->function->module ? path : NULL;
}

const struct code_line *code_own_line(const struct call_path *path)
{
    const struct call_path *step = code_own_step(path);
    return step ? step->line : NULL;
}

const struct code_line *code_library_caller(const struct call_path *path)
{
    const struct call_path *step = code_own_step(path);
    return step && step != path ? step->line : NULL;
}

struct source_place code_line_place(const struct code_line *line)
{
    const struct code_function *function = line->function;
    return (struct source_place){.function = function->name,
                                 .file = line->file,
                                 .line = line->number,
                                 .module = line->file ? NULL : function->module,
                                 .module_name = line->file ? NULL : function->module_name,
                                 .offset = UNKNOWN,
                                 .under = function->under};
}

struct phrase phrase_code(const struct code_function *function)
{
    enum { MODULE_COLUMNS = 30 };
    if (function->name)
        return phrase_function(&(struct source_place){.function = function->name});
    if (!function->module)
        return phrase_text("[unknown code]");
    if (function->under)
        return phrase_unnamed(function->module_name, function->under);
    return phrase_format("[unnamed code in %s]",
                         phrase_keep_start(function->module_name, MODULE_COLUMNS).text);
}

int code_function_order(const struct code_function *a, const struct code_function *b)
{
    if (!a || !b)
        return !b - !a;
    int order = name_order(a->name, b->name);
    if (!order)
        order = name_order(a->file, b->file);
    if (!order)
        order = name_order(a->module, b->module);
    return order ? order : name_order(a->under, b->under);
}

int code_line_order(const struct code_line *a, const struct code_line *b)
{
    if (!a || !b)
        return !b - !a;
    int order = name_order(a->file, b->file);
    if (!order)
        order = figure_order(a->number, b->number);
    return order ? order : code_function_order(a->function, b->function);
}
