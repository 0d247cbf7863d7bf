#include "common/base/allocators.h"

#include "common/base/text.h"

#include <string.h>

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
