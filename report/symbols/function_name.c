#include "report/symbols/function_name.h"

#include "common/base/text.h"
#include "report/base/template_arguments.h"
#include "report/symbols/frames.h"
#include "report/symbols/lambdas.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REFERENCE_LIMIT = 16, BLOCK_DEPTH_LIMIT = 64 };

static const char *linkage_name(Dwarf_Die *die)
{
    const char *name = text_attribute(die, DW_AT_linkage_name);
    return name ? name : text_attribute(die, DW_AT_MIPS_linkage_name);
}

static const char *plain_name(Dwarf_Die *die)
{
    const char *name = text_attribute(die, DW_AT_name);
    return name ? name : linkage_name(die);
}

const char *function_linked_name(Dwarf_Die *function)
{
    const char *name = linkage_name(function);
    return name ? name : text_attribute(function, DW_AT_name);
}

bool function_is_outlined(Dwarf_Die *function)
{
    const char *name = plain_name(function);
    return name && is_outlined_name(name);
}

/* The entry that sits in the function's scope; copies of the function only refer to it. */
static Dwarf_Die declaration_of(Dwarf_Die *function)
{
    Dwarf_Die die = *function;
    for (int step = 0; step < REFERENCE_LIMIT; step++) {
        Dwarf_Attribute reference;
        Dwarf_Die target;
        if ((!dwarf_attr(&die, DW_AT_abstract_origin, &reference) &&
             !dwarf_attr(&die, DW_AT_specification, &reference)) ||
            !dwarf_formref_die(&reference, &target))
            break;
        die = target;
    }
    return die;
}

static const char unnamed[] = "{unnamed}";

/* NULL for a scope that is no part of a name. */
static const char *qualifier(Dwarf_Die *scope)
{
    const char *name = text_attribute(scope, DW_AT_name);
    switch (dwarf_tag(scope)) {
    case DW_TAG_module:
        return name;
    case DW_TAG_namespace:
        return name ? name : "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return name ? name : unnamed;
    default:
        return NULL;
    }
}

/* Counts the unnamed classes in a scope and its blocks, up to the one at `last`. */
static int count_unnamed(Dwarf_Die *scope, Dwarf_Off last, int depth)
{
    int count = 0;
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end && dwarf_dieoffset(&child) <= last;
         end = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < BLOCK_DEPTH_LIMIT)
            count += count_unnamed(&child, last, depth + 1);
        else
            count += qualifier(&child) == unnamed;
    return count;
}

/* Tells the lambdas of one function apart. scopes[0] is the class. */
static int number_of_unnamed(Dwarf_Die *scopes, int count)
{
    int owner = 1;
    while (owner < count && dwarf_tag(&scopes[owner]) == DW_TAG_lexical_block)
        owner++;
    return owner < count ? count_unnamed(&scopes[owner], dwarf_dieoffset(scopes), 0) : 1;
}

/* scopes[0] is the function, and the others enclose it. */
static void write_qualified(FILE *stream, Dwarf_Die *scopes, int count)
{
    /* A function qualifies the methods of its local classes, such as lambdas, and nothing else. */
    bool is_method = count > 1 && qualifier(&scopes[1]);
    for (int index = count - 1; index > 0; index--) {
        Dwarf_Die *scope = &scopes[index];
        bool is_owner =
            is_method && dwarf_tag(scope) == DW_TAG_subprogram && !function_is_outlined(scope);
        const char *part = is_owner ? plain_name(scope) : qualifier(scope);
        if (part == unnamed)
            fprintf(stream, "{unnamed#%d}::", number_of_unnamed(scope, count - index));
        else if (part)
            fprintf(stream, "%s::", part);
    }
    const char *own = plain_name(&scopes[0]);
    fputs(own ? own : "", stream);
}

static char *qualified_name(Dwarf_Die *scopes, int count)
{
    char *name = NULL;
    size_t bytes;
    FILE *stream = open_memstream(&name, &bytes);
    if (!stream)
        return NULL;
    write_qualified(stream, scopes, count);
    bool failed = ferror(stream);
    if (fclose(stream) != 0 || failed || !name) {
        free(name);
        return NULL;
    }
    if (bytes > MOST_NAME_BYTES)
        empty_template_arguments(name);
    name[strnlen(name, MOST_NAME_BYTES)] = '\0';
    return name;
}

static Dwarf_Die *enclosing_function(Dwarf_Die *scopes, int count)
{
    for (int index = 1; index < count; index++)
        if (dwarf_tag(&scopes[index]) == DW_TAG_subprogram && !function_is_outlined(&scopes[index]))
            return &scopes[index];
    return NULL;
}

/* GCC gives a lambda's line to its class, which scopes[1] is. 0 if it is unknown. */
static int line_of_lambda(Dwarf_Die *scopes, int count)
{
    int line = 0;
    for (int index = 0; index < count && index < 2 && line <= 0; index++)
        dwarf_decl_line(&scopes[index], &line);
    return line;
}

char *function_name(Dwarf_Die *function)
{
    const char *plain = plain_name(function), *linked = linkage_name(function);
    if (!plain || !plain[0])
        return NULL;
    bool outlined = is_outlined_name(plain);
    bool is_mangled = !outlined && linked && text_starts_with(linked, "_Z");
    if (is_mangled && !may_be_lambda(plain))
        return demangle(linked);

    Dwarf_Die declaration = declaration_of(function), *scopes = NULL;
    int count = dwarf_getscopes_die(&declaration, &scopes);
    Dwarf_Die *enclosing = outlined ? enclosing_function(scopes, count) : NULL;
    char *name;
    if (enclosing)
        name = function_name(enclosing);
    else if (outlined || (count < 1 && !is_mangled))
        name = name_if_lambda(demangle(plain), 0);
    else
        name = name_if_lambda(is_mangled ? demangle(linked) : qualified_name(scopes, count),
                              line_of_lambda(scopes, count));
    free(scopes);
    return name;
}
