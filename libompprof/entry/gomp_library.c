#include "libompprof/entry/gomp_library.h"

#include "common/base/unwrapped.h"
#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

static int read_unloads(struct dl_phdr_info *module, size_t size, void *unloads)
{
    (void)size;
    *(uint64_t *)unloads = module->dlpi_subs;
    return 1;
}

uint64_t library_unloads(void)
{
    uint64_t unloads = 0;
    dl_iterate_phdr(read_unloads, &unloads);
    return unloads;
}

void *library_holding(const void *address)
{
    Dl_info info;
    struct link_map *module = NULL;
    if (!address || !dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) || !module)
        return NULL;
    return dlopen(module->l_name[0] ? module->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
}

void *library_runtime_of(void *module)
{
    /* By a function that the profiler does not export, since the module may be linked to that. */
    return module ? library_holding(libc_dlsym(module, "omp_get_thread_num")) : NULL;
}

bool library_is_libgomp(void *library)
{
    return library && library_holding(libc_dlsym(library, "GOMP_PLUGIN_fatal")) == library;
}
