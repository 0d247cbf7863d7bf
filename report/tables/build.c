#include "report/tables/build.h"

#include "report/tables/subjects.h"

#include <errno.h>

bool tables_build(struct report_tables *tables, const struct analysis *analysis)
{
    *tables = (struct report_tables){.analysis = analysis};
#define ADD_SUBJECT(add, heading)                                                                  \
    tables->subject = heading;                                                                     \
    add(tables, analysis);
    FOR_EACH_SUBJECT(ADD_SUBJECT)
    if (!tables->arena.out_of_memory)
        return true;
    tables_release(tables);
    errno = ENOMEM;
    return false;
}
