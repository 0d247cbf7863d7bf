#include "common/entry/callers_scope.h"

#include "common/base/unwrapped.h"

#include <stddef.h>

const struct link_map *callers_module(const void *address)
{
    Dl_info info;
    void *module = NULL;
    return address && dladdr1(address, &info, &module, RTLD_DL_LINKMAP) ? module : NULL;
}

void *callers_scope_find(const void *address, const char *name)
{
    const struct link_map *module = callers_module(address);
    void *library = module ? dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = library ? libc_dlsym(library, name) : NULL;
    if (library)
        dlclose(library);
    return symbol;
}
