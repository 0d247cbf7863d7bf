#include "common/base/system_library.h"

#include "common/base/text.h"

#include <string.h>

bool is_system_library(const char *path)
{
    return text_starts_with_any(
        text_base_name(path), VDSO_PATH
        " ld-linux ld-2. libc.so libc-2. libm.so libm-2. libmvec libpthread libdl.so "
        "libdl-2. librt.so librt-2. libgcc_s libatomic.so libstdc++ libc++ libimf.so libgfortran. "
        "libsvml.so libquadmath.so libifcore");
}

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

bool is_python_binary(const char *path)
{
    const char *name = text_base_name(path);
    if (!text_starts_with_any(name, "python libpython platform-python"))
        return false;
    name = strstr(name, "python") + strlen("python");
    name += strspn(name, "0123456789.dmt");
    return !name[0] || text_starts_with(name, "so");
}

bool is_python_package(const char *path)
{
    return strstr(path, "/site-packages/") || strstr(path, "/dist-packages/");
}

bool is_python_standard(const char *path)
{
    return !is_python_package(path) &&
           (text_starts_with(path, "<frozen ") || strstr(path, "/lib/python3") ||
            strstr(path, "/lib64/python3"));
}

static const struct {
    const char *mangled, *plain;
} scopes[] = {
    {"St", "std::"},
    {"Sa", "std::allocator"},
    {"Ss", "std::string"},
    {"9__gnu_cxx", "__gnu_cxx::"},
    {"5boost", "boost::"},
    {"5Eigen", "Eigen::"},
    {"9LAMMPS_NS6Memory", "LAMMPS_NS::Memory::"},
};

static const char wrappers[] =
    "xmalloc xcalloc xrealloc xstrdup fftw_malloc fftwf_malloc fftw_alloc_real fftw_alloc_complex "
    "PetscMallocA PetscMallocAlign PetscReallocAlign PetscTrMallocDefault";

bool is_allocator_name(const char *name)
{
    if (!name)
        return false;
    /* N opens a nested name, and K marks a const method. */
    const char *mangled = text_starts_with(name, "_Z") ? name + 2 + strspn(name + 2, "NK") : NULL;
    for (size_t index = 0; index < COUNT_OF(scopes); index++)
        if (mangled ? text_starts_with(mangled, scopes[index].mangled)
                    : text_starts_with(name, scopes[index].plain))
            return true;
    return !mangled && text_has_word(wrappers, name, strcspn(name, "."));
}
