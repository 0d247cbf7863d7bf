#include "common/base/system_library.h"

#include "common/base/text.h"

bool is_system_library(const char *path)
{
    return text_starts_with_any(
        text_base_name(path),
        VDSO_PATH " ld-linux ld-2. libc.so libc-2. libm.so libm-2. libmvec libpthread libdl.so "
                  "librt.so libgcc_s libatomic.so libstdc++ libc++ libimf.so libgfortran. "
                  "libsvml.so libquadmath.so libifcore");
}
