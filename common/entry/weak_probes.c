#include "common/entry/weak_probes.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

#include "common/base/unwrapped.h"

void weak_probe_correct(const struct import *import, void *library)
{
    if (!import->is_probe || !is_front_code(*import->slot))
        return;
    /* The stubs have no default version, so dlsym() passes over them. */
    if (!libc_dlsym(RTLD_DEFAULT, import->name) && !(library && libc_dlsym(library, import->name)))
        import_rebind(import, NULL);
    dlerror();
}

/* glibc's handles are its link maps, and the program's is the first. */
__attribute__((constructor)) static void correct_the_programs(void)
{
    int program_errno = errno;
    for (const struct link_map *module = dlopen(NULL, RTLD_LAZY); module; module = module->l_next)
        imports_visit(module, weak_probe_correct, NULL);
    errno = program_errno;
}
