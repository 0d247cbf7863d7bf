#include "libompprof/entry/gomp_library.h"

#include "common/base/text.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>

#define LIBGOMP "libgomp.so.1"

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
    return module ? library_holding(dlsym(module, "omp_get_thread_num")) : NULL;
}

/* The module's run path may name its compiler's own copy. */
static void *load_from_search_path(void *module)
{
    Dl_serinfo size;
    if (!module || dlinfo(module, RTLD_DI_SERINFOSIZE, &size) != 0)
        return NULL;
    Dl_serinfo *folders = malloc(size.dls_size);
    void *library = NULL;
    if (folders && dlinfo(module, RTLD_DI_SERINFOSIZE, folders) == 0 &&
        dlinfo(module, RTLD_DI_SERINFO, folders) == 0) {
        const Dl_serpath *folder = folders->dls_serpath;
        for (unsigned index = 0; index < folders->dls_cnt && !library; index++) {
            char path[PATH_MAX] = "";
            if (text_append(path, sizeof path, "%s/" LIBGOMP, folder[index].dls_name))
                library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
        }
    }
    free(folders);
    return library;
}

void *library_load_dropped_libgomp(void *module)
{
    void *library = load_from_search_path(module);
    return library ? library : dlopen(LIBGOMP, RTLD_LAZY | RTLD_GLOBAL);
}

bool library_program_has_runtime(void)
{
    /* Any part of a static libgomp that has state brings in the second, from GCC 9 on. */
    void *program = dlopen(NULL, RTLD_LAZY);
    return library_holding(dlsym(RTLD_DEFAULT, "GOMP_parallel")) == program ||
           library_holding(dlsym(RTLD_DEFAULT, "GOMP_teams_reg")) == program;
}

bool library_is_libgomp(void *library)
{
    return library && library_holding(dlsym(library, "GOMP_PLUGIN_fatal")) == library;
}
