#include "report/symbols/mpi_sites.h"

#include "common/base/text.h"

#include <string.h>
#include <strings.h>

bool names_mpi_function(const char *name, size_t length, const char *function)
{
    size_t stem = strlen(function);
    if (length < stem || strncasecmp(name, function, stem) != 0)
        return false;
    while (length > stem && name[length - 1] == '_')
        length--;
    return length == stem || strcmp(function, ANY_MPI_FUNCTION) == 0 ||
           text_has_word("_c _cptr _f08 _f08ts _f08_large _f08ts_large", name + stem,
                         length - stem);
}
