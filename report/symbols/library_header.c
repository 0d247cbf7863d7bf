#include "report/symbols/library_header.h"

#include "common/base/compiler.h"

#include <string.h>

bool is_library_header(const char *file)
{
    static const char *const marks[] = {"/usr/include/", "/include/c++/", "/lib/gcc/",
                                        "/lib/clang/",   "/mpi/cxx/",     "/mpicxx.h",
                                        "/boost/mpi/"};
    for (size_t index = 0; file && index < COUNT_OF(marks); index++)
        if (strstr(file, marks[index]))
            return true;
    return false;
}
