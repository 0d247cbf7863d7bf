#include "report/analysis/owners/folders.h"

#include "common/base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

struct folder folder_of(const char *path)
{
    return (struct folder){path, (size_t)(text_base_name(path) - path)};
}

struct folder folder_in_common(const char *a, const char *b)
{
    struct folder common = {a, 0};
    for (size_t index = 0; a[index] && a[index] == b[index]; index++)
        if (a[index] == '/')
            common.length = index + 1;
    return common;
}

bool folder_holds(struct folder folder, const char *path)
{
    return folder.length && strncmp(folder.path, path, folder.length) == 0;
}

/* Declares `name`, which ends at the next slash. The file's own name is left out. */
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared
#define FOR_EACH_FOLDER(name, path)                                                                \
    for (const char *name = (path); strchr(name, '/'); name = strchr(name, '/') + 1)
// NOLINTEND(bugprone-macro-parentheses)

static bool is_named(const char *name, const char *words)
{
    return *name != '/' && text_find_word(words, " ", name, strcspn(name, "/"), strncasecmp);
}

struct folder folder_before(const char *path, const char *words)
{
    struct folder before = {path, 0};
    FOR_EACH_FOLDER (name, path)
        if (is_named(name, words))
            before.length = (size_t)(name - path);
    return before;
}

bool path_has_folder(const char *path, const char *words)
{
    FOR_EACH_FOLDER (name, path)
        if (is_named(name, words))
            return true;
    return false;
}

static size_t depth_of(struct folder folder)
{
    size_t depth = 0;
    for (size_t index = 1; index < folder.length; index++)
        depth += folder.path[index] == '/';
    return depth;
}

bool folder_is_general(struct folder folder)
{
    size_t depth = depth_of(folder);
    return depth < 2 || (depth == 2 && text_starts_with_any(folder.path, "/home/ /usr/local/"));
}

static bool has_version(const char *name)
{
    for (; *name && *name != '/'; name++)
        if (isdigit((unsigned char)name[0]) && name[1] == '.' && isdigit((unsigned char)name[2]))
            return true;
    return false;
}

static const char managers[] =
    "spack .spack spack-stage easybuild conda .conda conda-bld anaconda3 miniconda miniconda3 "
    "miniforge3 mambaforge micromamba .pixi nix cvmfs site-packages dist-packages";

bool path_is_managed(const char *path)
{
    return path_has_folder(path, managers) || strstr(path, "/spack-src/");
}

bool prefix_is_installed(struct folder prefix)
{
    if (prefix.length == 0)
        return false;
    if (text_has_word("/ /usr/ /usr/local/", prefix.path, prefix.length))
        return true;
    bool is_installed = false;
    size_t left = depth_of(prefix) + 1;
    for (const char *name = prefix.path; name < prefix.path + prefix.length;
         name = strchr(name, '/') + 1, left--)
        is_installed |= is_named(name, managers) || (left <= 2 && has_version(name));
    return is_installed;
}

bool prefix_is_build_tree(struct folder prefix)
{
    const char *end = prefix.path + prefix.length;
    for (const char *name = prefix.path; name < end; name = strchr(name, '/') + 1) {
        const char *word = strcasestr(name, "build");
        if (strchr(name, '/') + 1 == end && word && word < end)
            return true;
    }
    return false;
}

bool is_well_known_library(const char *name)
{
    /* A name is its first run of letters, so these have no digits. */
    static const char names[] =
        "petsc slepc hypre superlu dmumps zmumps smumps cmumps mumps metis parmetis scotch "
        "ptscotch "
        "trilinos sundials arpack parpack elpa umfpack cholmod ginkgo gsl gslcblas blas cblas "
        "openblas openblasp flexiblas blis lapack lapacke scalapack mkl sci armpl fftw hdf netcdf "
        "netcdff pnetcdf adios z zstd bz lzma kokkos kokkoscore kokkoscontainers kokkoskernels "
        "raja "
        "eigen boost fmt tbb cuda cudart cublas cufft cusparse nccl amdhip rocblas mpi mpich "
        "mpifort pmix hwloc numpy scipy pandas numba torch";
    if (text_starts_with(name, "h5py"))
        return true;
    const char *stem = strncmp(name, "lib", 3) == 0 ? name + 3 : name;
    size_t length = 0;
    while (isalpha((unsigned char)stem[length]))
        length++;
    return length && text_find_word(names, " ", stem, length, strncasecmp);
}

bool path_is_borrowed(const char *path)
{
    if (path_has_folder(path, "_deps extern external externals third_party third-party thirdparty "
                              "3rdparty vendor tpl tpls subprojects"))
        return true;
    /* A project's own folder may be named after the library that it uses, but holds no such tree.
     */
    FOR_EACH_FOLDER (name, path) {
        size_t letters = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
        bool is_whole = name[letters + strspn(name + letters, "0123456789.-")] == '/';
        if (is_whole && is_well_known_library(name) &&
            (has_version(name) || path_has_folder(name, "src include")))
            return true;
    }
    return false;
}
