#include "common/base/plugin.h"

#include "common/base/descriptor_turns.h"
#include "common/base/text.h"
#include "common/base/unwrapped.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

const struct program_symbols program_symbols = {
    malloc,   calloc, realloc, free, aligned_alloc, memalign, posix_memalign, malloc_usable_size,
    &environ,
};

bool plugin_path(const char *relative, char *path, size_t size)
{
    /* The loader made the origin absolute when it loaded us, so a later chdir does no harm.
     * glibc's handles are its link maps. */
    static const char anchor;
    Dl_info info;
    void *core = NULL;
    char folder[PATH_MAX];
    if (!dladdr1(&anchor, &info, &core, RTLD_DL_LINKMAP) ||
        dlinfo(core, RTLD_DI_ORIGIN, folder) != 0)
        return false;
    path[0] = '\0';
    return text_append(path, size, "%s/%s", folder, relative);
}

static bool find(const char *name, char path[PATH_MAX])
{
    char relative[NAME_MAX] = "";
    text_append(relative, sizeof relative, "mpiprof/%s.so", name);
    return plugin_path(relative, path, PATH_MAX);
}

bool plugin_is_installed(const char *name)
{
    char path[PATH_MAX];
    return find(name, path) && access(path, F_OK) == 0;
}

static void *load(const char *name, const char *symbol, int flags, const char **problem)
{
    char path[PATH_MAX];
    if (!find(name, path)) {
        *problem = "the profiler's own folder is unknown";
        return NULL;
    }
    DESCRIPTOR_TURN(wait);
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL | flags);
    void *address = plugin ? libc_dlsym(plugin, symbol) : NULL;
    if (!address)
        *problem = dlerror();
    return address;
}

void *plugin_load(const char *name, const char *symbol, const char **problem)
{
    return load(name, symbol, 0, problem);
}

static const void *library_defining(const char *function)
{
    Dl_info info;
    return dladdr(libc_dlsym(RTLD_DEFAULT, function), &info) ? info.dli_fbase : NULL;
}

void *plugin_load_isolated(const char *name, const char *symbol, const char **problem)
{
    /* A sanitizer's dlopen ends a program that binds in this way. One that is linked statically
     * exports no name of its own to know it by. */
    bool is_wrapped = library_defining("dlopen") != library_defining("dlinfo");
    return load(name, symbol, is_wrapped ? 0 : RTLD_DEEPBIND, problem);
}
