#include "report/symbols/demangle.h"

#include "common/base/text.h"
#include "config.h"
#include "report/base/bounded_call.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

/* Keeps libiberty from declaring it again, in a way that conflicts with glibc. */
#define HAVE_DECL_BASENAME 1
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* libiberty's own guard for its stack refuses any name of over 1,024 bytes. */
#ifdef DMGL_NO_RECURSE_LIMIT
#define OPTIONS DMGL_NO_RECURSE_LIMIT
#else
#define OPTIONS DMGL_NO_OPTS
#endif

enum { SHORT_NAME_BYTES = 96, USUAL_NAME_BYTES = 1024 };
enum { MOST_STACK_BYTES = 256 << 20, MOST_CPU_NS = 200 * 1000 * 1000 };

struct spelling {
    const char *mangled;
    char *text; /* has room for MOST_NAME_BYTES */
    size_t length;
    bool is_done;
    bool was_stopped;
    void *tree_memory;
    struct demangle_component empty_list;
    jmp_buf too_long;
};

static void append(const char *piece, size_t bytes, void *context)
{
    struct spelling *spelling = context;
    if (bytes > MOST_NAME_BYTES - spelling->length)
        longjmp(spelling->too_long, 1);
    memcpy(spelling->text + spelling->length, piece, bytes);
    spelling->length += bytes;
}

static void spell_whole(void *context)
{
    struct spelling *spelling = context;
    if (setjmp(spelling->too_long) == 0)
        spelling->is_done = cplus_demangle_v3_callback(spelling->mangled, OPTIONS, append, context);
}

/* Empties the lists of arguments and parameters in the parts of a name. */
static void prune(struct demangle_component *part, struct demangle_component *empty_list)
{
    switch (part->type) {
    case DEMANGLE_COMPONENT_TEMPLATE:
        part->u.s_binary.right = empty_list;
        prune(part->u.s_binary.left, empty_list);
        break;
    case DEMANGLE_COMPONENT_LAMBDA:
        part->u.s_unary_num.sub = empty_list;
        break;
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        prune(part->u.s_binary.left, empty_list);
        prune(part->u.s_binary.right, empty_list);
        break;
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_VOLATILE_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        *part = *part->u.s_binary.left;
        prune(part, empty_list);
        break;
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_CONVERSION:
    case DEMANGLE_COMPONENT_THUNK:
    case DEMANGLE_COMPONENT_VIRTUAL_THUNK:
    case DEMANGLE_COMPONENT_COVARIANT_THUNK:
        prune(part->u.s_binary.left, empty_list);
        break;
    default:
        break;
    }
}

static void spell_without_arguments(void *context)
{
    struct spelling *spelling = context;
    spelling->empty_list.type = DEMANGLE_COMPONENT_TEMPLATE_ARGLIST;
    struct demangle_component *tree =
        cplus_demangle_v3_components(spelling->mangled, OPTIONS, &spelling->tree_memory);
    if (!tree)
        return;
    prune(tree, &spelling->empty_list);
    if (setjmp(spelling->too_long) == 0)
        spelling->is_done = cplus_demangle_print_callback(OPTIONS, tree, append, context);
}

/* Needs no parser: the identifiers up to the first template arguments, each after its length. */
static void spell_start(void *context)
{
    struct spelling *spelling = context;
    const char *next = spelling->mangled + strlen("_Z");
    const char *end = next + strnlen(next, MOST_NAME_BYTES / 2);
    size_t marks = strspn(next, "ZLNKVRO");
    bool has_more = strcspn(next, "ZN") < marks;
    next += marks;
    if (text_starts_with(next, "St")) {
        append("std", strlen("std"), context);
        next += strlen("St");
    }
    while (next < end && isdigit((unsigned char)*next)) {
        char *word;
        size_t bytes = strtoul(next, &word, 10);
        if (word > end || bytes == 0 || bytes > (size_t)(end - word))
            return;
        append("::", spelling->length ? strlen("::") : 0, context);
        append(word, bytes, context);
        next = word + bytes;
    }
    spelling->is_done = spelling->length > 0 && *next == 'I';
    if (spelling->is_done)
        append("<>::...", strlen(has_more ? "<>::..." : "<>"), context);
}

/* libiberty keeps its tree on the stack, and recurses as deep as the name nests. To print, it also
 * reserves a copy of every template for every reference to a template's parameter. */
static uint64_t stack_bytes_for(const char *mangled)
{
    enum { FOR_PRINTING = 2 << 20, FOR_EACH_BYTE = 512, FOR_EACH_COPY = 64 };
    uint64_t bytes = 0, templates = 0, references = 0;
    for (const char *next = mangled; *next; next++, bytes++) {
        templates += *next == 'I';
        references += (*next == 'R' || *next == 'O') && (next[1] == 'T' || next[1] == 'S');
    }
    return FOR_PRINTING + FOR_EACH_BYTE * bytes + FOR_EACH_COPY * templates * references;
}

/* Whether the name can be demangled on this thread, with no time limit. The limit on the output
 * also bounds the time, except where libiberty searches or backtracks without printing: in local
 * names (Z), expanded packs (Dp, sp, sP) and conversion operators (cv). */
static bool is_harmless(const char *mangled)
{
    static const char *const marks[] = {"Z", "Dp", "sp", "sP", "cv"};
    size_t bytes = strlen(mangled);
    bool has_mark = false;
    for (size_t index = 0; index < COUNT_OF(marks); index++)
        has_mark |= strstr(mangled + strlen("_Z"), marks[index]) != NULL;
    return bytes <= (has_mark ? SHORT_NAME_BYTES : USUAL_NAME_BYTES);
}

static bool spell_within_bounds(struct spelling *spelling, void (*spell)(void *))
{
    uint64_t stack_bytes = stack_bytes_for(spelling->mangled);
    if (is_harmless(spelling->mangled))
        spell(spelling);
    else if (stack_bytes <= MOST_STACK_BYTES)
        spelling->was_stopped = !bounded_call(spell, spelling, stack_bytes, MOST_CPU_NS);
    if (!spelling->is_done)
        spelling->length = 0;
    return spelling->is_done;
}

/* Only conversion operators are parsed more than once. A second try would be stopped too, and lose
 * the memory of its tree. */
static bool may_never_parse(const struct spelling *spelling)
{
    return spelling->was_stopped && strstr(spelling->mangled, "cv");
}

/* Gives the whole name, less its parameters. Past a limit its template arguments are empty; and if
 * even that cannot be had, it ends at the first of them. NULL if this is no C++ name or there is no
 * memory. */
static char *cxx_name_demangle(const char *mangled)
{
    bool is_usual = text_starts_with(mangled, "_Z");
    if (!is_usual && !text_starts_with(mangled, "_GLOBAL_"))
        return NULL;
    struct spelling spelling = {.mangled = mangled, .text = malloc(MOST_NAME_BYTES)};
    if (spelling.text && !spell_within_bounds(&spelling, spell_whole) && is_usual &&
        (may_never_parse(&spelling) || !spell_within_bounds(&spelling, spell_without_arguments)))
        spell_start(&spelling);
    char *name = spelling.is_done ? strndup(spelling.text, spelling.length) : NULL;
    free(spelling.tree_memory);
    free(spelling.text);
    return name;
}

#define MODULE_MARK "_MOD_"

/* gfortran links a module's procedure as __module_MOD_name. */
static void respell_module_procedure(char *name)
{
    const char *mark = text_starts_with(name, "__") ? strstr(name + 2, MODULE_MARK) : NULL;
    if (!mark)
        return;
    const char *procedure = mark + strlen(MODULE_MARK);
    size_t module_bytes = (size_t)(mark - name) - 2;
    memmove(name, name + 2, module_bytes);
    name[module_bytes] = name[module_bytes + 1] = ':';
    memmove(name + module_bytes + 2, procedure, strlen(procedure) + 1);
}

char *demangle(const char *linked)
{
    /* A dot or an @ starts a compiler's suffix or a version, and is in no source name. */
    char *name = strndup(linked, linked[0] == '.' ? strlen(linked) : strcspn(linked, ".@"));
    if (!name)
        return NULL;
    char *demangled = cxx_name_demangle(name);
    if (demangled) {
        free(name);
        return demangled;
    }
    respell_module_procedure(name);
    name[strnlen(name, MOST_NAME_BYTES)] = '\0';
    return name;
}

bool is_outlined_name(const char *name)
{
    return strstr(name, "._omp_") || strstr(name, ".omp_") || strstr(name, ".omp.");
}
