#include "libmpiprof/front/opened_library.h"

#include "common/base/text.h"
#include "common/entry/weak_probes.h"
#include "libmpiprof/front/lookup.h"

#include <dlfcn.h>
#include <string.h>

enum { MOST_REMEMBERED = 64 };

/* Read and written under the loader's lock. A handle can be used again after an unloading. */
static struct {
    unsigned long long unloads;
    const void *libraries[MOST_REMEMBERED];
    unsigned count;
} mended;

struct opened {
    struct link_map *first, *last; /* glibc's handles are its link maps */
    bool has_compared, has_our_mpi;
};

static int is_mended(struct dl_phdr_info *loader, size_t size, void *library)
{
    (void)size;
    for (int index = 0; loader->dlpi_subs == mended.unloads && index < MOST_REMEMBERED; index++)
        if (mended.libraries[index] == library)
            return 1;
    return -1;
}

static int remember(struct dl_phdr_info *loader, size_t size, void *library)
{
    (void)size;
    if (loader->dlpi_subs != mended.unloads)
        memset(mended.libraries, 0, sizeof mended.libraries);
    mended.unloads = loader->dlpi_subs;
    mended.libraries[mended.count++ % MOST_REMEMBERED] = library;
    return 1;
}

bool opened_library_is_new(void *library)
{
    bool is_program = !((struct link_map *)library)->l_prev;
    return !is_program && dl_iterate_phdr(is_mended, library) < 0;
}

/* The loader appends the dependencies that it lacks, breadth first. The handle keeps those loaded,
 * while another thread may be loading or unloading whatever follows them. */
static int find_last_dependency(struct dl_phdr_info *loader, size_t size, void *wanted)
{
    (void)loader, (void)size;
    struct opened *opened = wanted;
    for (const struct link_map *module = opened->first; module != opened->last->l_next;
         module = module->l_next) {
        const char *needed;
        for (int number = 0; (needed = imports_needed_library(module, number)); number++) {
            struct link_map *next = opened->last->l_next;
            if (next && strcmp(text_base_name(next->l_name), text_base_name(needed)) == 0)
                opened->last = next;
        }
    }
    return 1;
}

static bool has_our_mpi(struct opened *opened)
{
    if (!opened->has_compared) {
        void *own = dlsym(opened->first, "PMPI_Finalize");
        opened->has_our_mpi = own && own == lookup_anywhere("PMPI_Finalize");
        opened->has_compared = true;
    }
    return opened->has_our_mpi;
}

static void mend(const struct import *import, void *context)
{
    struct opened *opened = context;
    weak_probe_correct(import, opened->first);
    void *stub = lookup_stub(import->name);
    void *own = stub ? dlsym(opened->first, import->name) : NULL;
    if (!own)
        return;
    void *global = dlsym(RTLD_DEFAULT, import->name);
    /* Where the two differ, which one the loader chose for this library cannot be told. */
    if (global && global != own)
        return;
    void *target = has_our_mpi(opened) ? stub : own;
    if (*import->slot != target && (target == stub || !global))
        import_rebind(import, target);
}

void opened_library_rebind(void *library)
{
    if (!opened_library_is_new(library))
        return;
    struct opened opened = {.first = library, .last = library};
    dl_iterate_phdr(find_last_dependency, &opened);
    for (struct link_map *module = opened.first;; module = module->l_next) {
        imports_visit(module, mend, &opened);
        if (module == opened.last)
            break;
    }
    dl_iterate_phdr(remember, library);
}
