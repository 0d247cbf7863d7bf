#include "libmpiprof/front/lookup.h"

#include "common/base/text.h"
#include "common/base/unwrapped.h"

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
    void *address = libc_dlsym(RTLD_NEXT, name);
    if (!address && library)
        address = libc_dlsym(library, name);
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
    void *address = lookup_next(name, NULL), *serial = NULL;
    /* One module at a time, since dlopen must not run inside dl_iterate_phdr. The first is the
     * program, whose scope has just been searched. */
    for (int number = 1; !address; number++) {
        struct nth_module wanted = {.left = number};
        if (!dl_iterate_phdr(copy_nth_path, &wanted))
            break;
        void *library = dlopen(wanted.path, RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            continue;
        address = libc_dlsym(library, name);
        if (module_of(address) == front_module())
            address = NULL;
        /* The library that answered stays loaded, as its address is kept. */
        if (!address)
            dlclose(library);
        /* A library's serial stand-in for MPI serves only if the process has no real one. */
        if (address && !libc_dlsym(library, "PMPI_Finalize")) {
            serial = serial ? serial : address;
            address = NULL;
        }
    }
    dlerror();
    return address ? address : serial;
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
    void *address = libc_dlsym(RTLD_DEFAULT, name);
    bool is_next = address == libc_dlsym(RTLD_NEXT, name); /* which spares a slow dladdr */
    dlerror();
    if (!address || is_next || !is_definition(address))
        return NULL;
    const struct link_map *front = front_module();
    for (const struct link_map *module = module_of(address); module; module = module->l_next)
        if (module == front)
            return address;
    return NULL;
}

void *lookup_stub(const char *name)
{
    static void *_Atomic front;
    if (!text_starts_with(name + (name[0] == 'P'), "MPI_") && !text_starts_with(name, "mpi_"))
        return NULL;
    if (!front)
        front = dlopen(front_module()->l_name, RTLD_LAZY | RTLD_NOLOAD);
    return dlvsym(front, name, "MPIPROF_1");
}

bool lookup_is_in_program(const void *address)
{
    const struct link_map *module = module_of(address);
    return module && !module->l_prev;
}
