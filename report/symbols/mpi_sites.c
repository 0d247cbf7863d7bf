#include "report/symbols/mpi_sites.h"

#include "common/base/compiler.h"

#include <string.h>
#include <strings.h>

bool names_mpi_function(const char *name, size_t length, const char *function)
{
    static const char *const suffixes[] = {"",       "_c",         "_cptr",       "_f08",
                                           "_f08ts", "_f08_large", "_f08ts_large"};
    size_t stem = strlen(function);
    if (length < stem || strncasecmp(name, function, stem) != 0)
        return false;
    while (length > stem && name[length - 1] == '_')
        length--;
    for (size_t index = 0; index < COUNT_OF(suffixes); index++)
        if (strlen(suffixes[index]) == length - stem &&
            strncmp(name + stem, suffixes[index], length - stem) == 0)
            return true;
    return strcmp(function, ANY_MPI_FUNCTION) == 0;
}
