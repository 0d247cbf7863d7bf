#include "report/symbols/fortran_statements.h"

#include "common/base/text.h"

#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_$"

enum { ALIAS_LIMIT = 256 };

/* Names that may stand for an MPI function. */
struct aliases {
    const char *names[ALIAS_LIMIT];
    size_t count;
    bool any; /* there are macros, or too many names */
};

/* What follows the group in parentheses that starts the text, if one does. */
static const char *after_group(const char *text)
{
    if (*text != '(')
        return text;
    size_t depth = 0;
    do
        depth += (size_t)(*text == '(') - (*text == ')');
    while (*++text && depth > 0);
    return text;
}

/* Blanks mean nothing in Fortran, so "done = 1" starts with "do". */
static bool is_assignment(const char *text)
{
    bool assigns = false;
    for (; *text && *text != ','; text = *text == '(' ? after_group(text) : text + 1)
        assigns |= *text == '=';
    return assigns && !*text;
}

static bool is_include(const char *text)
{
    return text_starts_with_any(text, "include' include\" #include");
}

static void add_aliases(struct aliases *aliases, const char *text)
{
    aliases->any |=
        text[0] == '#' && !strstr(text, "mpif.h") &&
        (is_include(text) || (text_starts_with(text, "#define") && strstr(text, "mpi_")));
    for (const char *arrow = text; (arrow = strstr(arrow, "=>mpi_")); arrow++) {
        const char *name = arrow;
        while (name > text && strchr(NAME_LETTERS, name[-1]))
            name--;
        if (aliases->count < ALIAS_LIMIT)
            aliases->names[aliases->count++] = name;
        else
            aliases->any = true;
    }
}

static bool may_be_alias(const struct aliases *aliases, const char *name, size_t length)
{
    for (size_t index = 0; index < aliases->count; index++)
        if (strncmp(aliases->names[index], name, length) == 0 &&
            aliases->names[index][length] == '=')
            return true;
    return aliases->any && !text_starts_with(name, "mpi_");
}

/* A name and perhaps a list, which no keyword explains. */
static bool looks_like_a_macro(const char *text)
{
    return !*after_group(text + strspn(text, NAME_LETTERS)) &&
           !text_starts_with_any(
               text,
               "use implicit integer real double complex logical character type external intrinsic "
               "parameter dimension equivalence save format( allocate( deallocate( nullify( open( "
               "close( read( write( inquire( flush rewind subroutine function program recursive");
}

static enum statement_kind kind_of_keyword(const char *text)
{
    if (strcmp(text, "end") == 0 || strcmp(text, "contains") == 0 ||
        text_starts_with_any(text, "endsubroutine endfunction endprogram endprocedure endmodule "
                                   "endsubmodule endblockdata"))
        return STATEMENT_BOUNDARY;
    if (text_starts_with_any(text, "enddo endif endselect endblock endassociate"))
        return STATEMENT_CLOSES;
    /* A loop that ends at a label has no closing statement to pair with. */
    if (text_starts_with(text, "do") && !text_starts_with(text, "double"))
        return text[2] >= '0' && text[2] <= '9' ? STATEMENT_CONTROL : STATEMENT_OPENS;
    if (strcmp(text, "then") == 0 || strcmp(text, "block") == 0 ||
        text_starts_with_any(text, "selectcase( selecttype( selectrank( associate("))
        return STATEMENT_OPENS;
    if (text_starts_with(text, "else") && !text_starts_with(text, "elsewhere"))
        return STATEMENT_ELSE;
    if (text_starts_with_any(text, "end case typeis( classis( classdefault rank !$omp goto exit "
                                   "cycle return continue entry stop errorstop"))
        return STATEMENT_CONTROL;
    if (is_include(text))
        return strstr(text, "mpif.h") ? STATEMENT_PLAIN : STATEMENT_OPAQUE;
    return looks_like_a_macro(text) ? STATEMENT_OPAQUE : STATEMENT_PLAIN;
}

static struct statement_facts facts_of(const char *text, const struct aliases *aliases)
{
    struct statement_facts facts = {.kind = STATEMENT_PLAIN};
    if (text_starts_with(text, "if(")) {
        text = after_group(text + strlen("if"));
        facts.conditional = true;
    }
    if (is_assignment(text))
        return facts;
    if (!text_starts_with(text, "call")) {
        facts.kind = kind_of_keyword(text);
        return facts;
    }
    facts.callee = text + strlen("call");
    facts.callee_length = strspn(facts.callee, NAME_LETTERS);
    if (may_be_alias(aliases, facts.callee, facts.callee_length))
        facts.kind = STATEMENT_OPAQUE;
    return facts;
}

static void mark_block_ends(struct fortran_file *file)
{
    bool at_end = false;
    for (size_t index = file->source.count; index-- > 0;) {
        const struct statement *statement = &file->source.statements[index];
        if (statement->text[0] == '#' && !is_include(statement->text))
            continue;
        file->facts[index].ends_block = at_end || statement->labelled;
        at_end =
            statement->labelled || file->facts[index].kind == STATEMENT_CLOSES ||
            text_starts_with_any(statement->text,
                                 "!$omp else case typeis( classis( classdefault rank( rankdefault");
    }
}

struct fortran_file fortran_classify(struct fortran_source source, struct arena *arena)
{
    struct fortran_file file = {source, arena_array(arena, source.count, sizeof *file.facts),
                                false};
    if (!file.facts)
        return (struct fortran_file){0};
    struct aliases aliases = {0};
    bool includes_mpi = false, uses_mpi = false;
    size_t interfaces = 0;
    for (size_t index = 0; index < source.count; index++) {
        const char *text = source.statements[index].text;
        add_aliases(&aliases, text);
        includes_mpi |= is_include(text) && strstr(text, "mpif.h");
        uses_mpi |= text_starts_with(text, "use") && strstr(text, "mpi");
        interfaces +=
            text_starts_with_any(text, "interface abstractinterface") && !is_assignment(text);
        if (!interfaces)
            file.facts[index] = facts_of(text, &aliases);
        interfaces -= interfaces && text_starts_with(text, "endinterface");
    }
    mark_block_ends(&file);
    file.only_mpif_h = includes_mpi && !uses_mpi;
    return file;
}

bool passes_a_constant(const struct statement_facts *call)
{
    const char *text = call->callee + call->callee_length;
    while (*text == '(' || *text == ',') {
        text++;
        if ((*text >= '0' && *text <= '9') ||
            text_starts_with_any(
                text, "mpi_comm_world, mpi_integer, mpi_real, mpi_double_precision, mpi_byte,"))
            return true;
        while (*text && *text != ',')
            text = *text == '(' ? after_group(text) : text + 1;
    }
    return false;
}
