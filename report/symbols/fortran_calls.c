#include "report/symbols/fortran_calls.h"

#include "common/base/compiler.h"
#include "report/symbols/queries.h"

struct statement_range procedure_body(const struct fortran_file *file, size_t statement)
{
    struct statement_range body = {statement, statement};
    while (body.first > 0 && file->facts[body.first - 1].kind != STATEMENT_BOUNDARY)
        body.first--;
    while (body.last + 1 < file->source.count && file->facts[body.last].kind != STATEMENT_BOUNDARY)
        body.last++;
    return body;
}

static bool is_action(const struct fortran_call *call, size_t statement)
{
    enum statement_kind kind = call->file->facts[statement].kind;
    return statement != call->header && (kind == STATEMENT_PLAIN || kind == STATEMENT_OPAQUE);
}

/* Statements that share a line share its rows too. */
static bool shares_line(const struct fortran_source *source, size_t statement)
{
    const struct statement *own = &source->statements[statement];
    return (statement > 0 && own[-1].last_line == own->first_line) ||
           (statement + 1 < source->count && own[1].first_line == own->last_line);
}

bool has_own_rows(const struct fortran_call *call, size_t statement)
{
    return is_action(call, statement) && !call->file->facts[statement].ends_block &&
           !shares_line(&call->file->source, statement);
}

static bool names_function(const struct fortran_call *call, size_t statement)
{
    const struct statement_facts *facts = &call->file->facts[statement];
    return facts->callee && names_mpi_function(facts->callee, facts->callee_length, call->function);
}

static bool may_have_called(const struct fortran_call *call, size_t statement)
{
    const struct statement_facts *facts = &call->file->facts[statement];
    bool fits = names_function(call, statement) ||
                (facts->kind == STATEMENT_OPAQUE && statement != call->header);
    /* The call of a one-line "if" takes the line of that "if". */
    bool has_own_line = facts->has_rows && (facts->conditional || has_own_rows(call, statement));
    return fits && (statement == call->recorded || !has_own_line);
}

static int depth_change(const struct fortran_call *call, size_t statement)
{
    enum statement_kind kind = call->file->facts[statement].kind;
    return (kind == STATEMENT_OPENS) - (kind == STATEMENT_CLOSES);
}

/* A branch of an "if" is a block, but the cases of a "select" share one. */
static struct statement_range block_ending_at(const struct fortran_call *call, size_t last)
{
    struct statement_range range = {last, last};
    for (int depth = 0; range.first > call->body.first && depth >= 0;) {
        depth -= depth_change(call, --range.first);
        if (depth == 0 && call->file->facts[range.first].kind == STATEMENT_ELSE)
            break;
    }
    return range;
}

static struct statement_range construct_from(const struct fortran_call *call, size_t first)
{
    struct statement_range range = {first, first};
    for (int depth = 0; range.last < call->body.last && depth >= 0;)
        depth += depth_change(call, ++range.last);
    return range;
}

/* The statements that can have inherited the recorded line. */
static struct statement_range candidates(const struct fortran_call *call)
{
    const struct statement_facts *facts = call->file->facts;
    if (is_action(call, call->recorded) && facts[call->recorded].ends_block)
        return block_ending_at(call, call->recorded);
    enum statement_kind kind = facts[call->recorded].kind;
    if (kind != STATEMENT_ELSE && (kind != STATEMENT_OPENS || !facts[call->recorded].conditional))
        return call->body;
    struct statement_range range = construct_from(call, call->recorded);
    /* The "if" may itself be the last statement of a block. */
    if (facts[range.last].ends_block)
        range.first = block_ending_at(call, call->recorded).first;
    return range;
}

bool keeps_its_line(const struct fortran_call *call)
{
    if (call->file->only_mpif_h || has_own_rows(call, call->recorded))
        return true;
    const struct statement_facts *facts = call->file->facts;
    bool explains_call =
        names_function(call, call->recorded) || facts[call->recorded].kind == STATEMENT_OPAQUE;
    /* A call to some other name may be renamed in a module that is not in sight. */
    if (!is_action(call, call->recorded) || (!explains_call && !facts[call->recorded].callee))
        return false;
    struct statement_range range = candidates(call);
    for (size_t other = range.first; other <= range.last; other++)
        if (other != call->recorded && may_have_called(call, other) &&
            (names_function(call, other) ? !passes_a_constant(&facts[other])
                                         : !facts[other].has_rows && !explains_call))
            return false;
    return true;
}

size_t only_caller(const struct fortran_call *call, struct statement_range range)
{
    struct statement_range possible = candidates(call);
    size_t found = NO_STATEMENT, last = min_u64(range.last, possible.last);
    for (size_t statement = max_u64(range.first, possible.first); statement <= last; statement++) {
        if (!may_have_called(call, statement))
            continue;
        if (found != NO_STATEMENT || !names_function(call, statement))
            return NO_STATEMENT;
        found = statement;
    }
    return found;
}

bool runs_straight(const struct fortran_file *file, struct statement_range range)
{
    for (size_t statement = range.first; statement <= range.last; statement++) {
        const struct statement_facts *facts = &file->facts[statement];
        bool is_last = statement == range.last;
        if (facts->conditional || file->source.statements[statement].labelled ||
            (facts->kind != STATEMENT_PLAIN && !(is_last && facts->kind == STATEMENT_BOUNDARY)))
            return false;
    }
    return true;
}
