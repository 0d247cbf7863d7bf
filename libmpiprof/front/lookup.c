#include "libmpiprof/front/lookup.h"

#include "common/base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>

static struct link_map *module_of(const void *address)
{
    Dl_info info;
    void *module = NULL;
    return address && dladdr1(address, &info, &module, RTLD_DL_LINKMAP) ? module : NULL;
}

static struct link_map *front_module(void)
{
    static const char anchor;
    return module_of(&anchor);
}

void *lookup_next(const char *name, void *library)
{
    void *address = dlsym(RTLD_NEXT, name);
    if (!address && library)
        address = dlsym(library, name);
    /* A failure must not be left for the program's own dlerror to find. */
    dlerror();
    return address;
}

struct nth_module {
    int left;
    char path[PATH_MAX];
};

static int copy_nth_path(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct nth_module *wanted = context;
    text_copy(wanted->path, sizeof wanted->path, module->dlpi_name);
    return wanted->left-- == 0;
}

void *lookup_anywhere(const char *name)
{
    void *address = lookup_next(name, NULL);
    /* One module at a time, since dlopen must not run inside dl_iterate_phdr. The first is the
     * program, whose scope has just been searched. */
    for (int number = 1; !address; number++) {
        struct nth_module wanted = {.left = number};
        if (!dl_iterate_phdr(copy_nth_path, &wanted))
            break;
        void *library = dlopen(wanted.path, RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            continue;
        address = dlsym(library, name);
        if (module_of(address) == front_module())
            address = NULL;
        /* The library that answered stays loaded, as its address is kept. */
        if (!address)
            dlclose(library);
    }
    dlerror();
    return address;
}

void *lookup_library_of(const void *address)
{
    struct link_map *module = module_of(address);
    return module ? dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

const char *lookup_file_of(const void *address)
{
    struct link_map *module = module_of(address);
    return module && module->l_name[0] ? text_base_name(module->l_name)
                                       : program_invocation_short_name;
}

/* A program built without PIE lists a function whose address it takes, but does not define it. */
static bool is_definition(const void *address)
{
    Dl_info info;
    void *entry = NULL;
    return dladdr1(address, &info, &entry, RTLD_DL_SYMENT) && entry &&
           ((const ElfW(Sym) *)entry)->st_shndx != SHN_UNDEF;
}

void *lookup_earlier(const char *name)
{
    /* In stubs.S. This test spares a slow dladdr for each of our own symbols. */
    extern const char stubs_begin[], stubs_end[];
    char *address = dlsym(RTLD_DEFAULT, name);
    dlerror();
    if (!address || (address >= stubs_begin && address < stubs_end) || !is_definition(address))
        return NULL;
    const struct link_map *front = front_module();
    for (const struct link_map *module = module_of(address); module; module = module->l_next)
        if (module == front)
            return address;
    return NULL;
}

bool lookup_is_relinked(void)
{
    const struct link_map *program = front_module();
    while (program->l_prev)
        program = program->l_prev;
    const ElfW(Dyn) *entries = program->l_ld;
    const char *strings = NULL;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            strings = (const char *)entry->d_un.d_ptr;
    for (const ElfW(Dyn) *entry = entries; strings && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED &&
            text_starts_with(text_base_name(strings + entry->d_un.d_val), "libmpiprof.so"))
            return true;
    return false;
}
