#include "report/symbols/packages.h"

#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static bool is_package_prefix(const char *folder)
{
    static const char *const records[] = {"conda-meta", ".spack/spec.json", ".spack/spec.yaml",
                                          "easybuild/reprod"};
    for (size_t index = 0; index < COUNT_OF(records); index++) {
        char path[PATH_MAX] = "";
        if (text_append(path, sizeof path, "%s/%s", folder, records[index]) &&
            access(path, F_OK) == 0)
            return true;
    }
    return false;
}

/* Only the folders above lib or bin are asked, as a look at a shared file system can be slow. */
static const char *prefix_of(struct profile *profile, const char *path)
{
    char folder[PATH_MAX];
    text_copy(folder, sizeof folder, path);
    for (char *slash; (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        if (text_has_word("lib lib64 bin libexec", slash + 1, strlen(slash + 1)) &&
            is_package_prefix(folder))
            return string_pool_intern(&profile->strings, folder);
    }
    return NULL;
}

void packages_find(struct profile *profile)
{
    struct module_row *modules = profile->sets[ROWS_MODULES].rows;
    for (size_t index = 0; index < profile->sets[ROWS_MODULES].count; index++)
        if (!modules[index].package_prefix)
            modules[index].package_prefix = prefix_of(profile, modules[index].path);
}
