#include "libmpiprof/front/opened_library.h"

#include "common/base/text.h"
#include "common/base/unwrapped.h"
#include "common/entry/loader_work.h"
#include "common/entry/weak_probes.h"
#include "common/sources/samples/signal_claim.h"
#include "libmpiprof/front/lookup.h"

#include <dlfcn.h>
#include <string.h>

enum { MOST_REMEMBERED = 64 };

/* Written under the loader's lock. A handle can be used again after an unloading. */
static struct {
    unsigned long long unloads;
    _Atomic uint64_t closes; /* loader_closes, when `unloads` was last compared */
    const void *_Atomic libraries[MOST_REMEMBERED];
    unsigned count;
} rebound;

struct opened {
    struct link_map *first, *last; /* glibc's handles are its link maps */
    bool has_compared, has_our_mpi;
};

static int forget_if_unloaded(struct dl_phdr_info *loader, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int index = 0; loader->dlpi_subs != rebound.unloads && index < MOST_REMEMBERED; index++)
        rebound.libraries[index] = NULL;
    rebound.unloads = loader->dlpi_subs;
    rebound.closes = loader_closes;
    return 1;
}

static int remember(struct dl_phdr_info *loader, size_t size, void *library)
{
    forget_if_unloaded(loader, size, NULL);
    rebound.libraries[rebound.count++ % MOST_REMEMBERED] = library;
    return 1;
}

/* A tool that wraps a function of glibc asks glibc for it, and is not ready for our calls. */
static bool is_part_of_glibc(const struct link_map *module)
{
    return text_starts_with_any(text_base_name(module->l_name), "libc.so libdl.so libpthread.so");
}

bool opened_library_is_new(void *library)
{
    const struct link_map *module = library;
    if (!module->l_prev || is_part_of_glibc(module))
        return false;
    /* Not at every look-up: a child that is forked while this lock is held can never take it. */
    if (rebound.closes != loader_closes)
        dl_iterate_phdr(forget_if_unloaded, NULL);
    for (int index = 0; index < MOST_REMEMBERED; index++)
        if (rebound.libraries[index] == library)
            return false;
    return true;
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
        void *own = libc_dlsym(opened->first, "PMPI_Finalize");
        opened->has_our_mpi = own && own == lookup_anywhere("PMPI_Finalize");
        opened->has_compared = true;
    }
    return opened->has_our_mpi;
}

static void rebind_signal_function(const struct import *import, struct link_map *library)
{
    if (!text_starts_with_any(import->name,
                              "sig __sig bsd_sig ssig sysv_sig __sysv_sig pthread_sig"))
        return;
    void *wrapper = libc_dlsym(RTLD_DEFAULT, import->name),
         *own = libc_dlsym(library, import->name);
    if (is_front_code(wrapper) && own == libc_dlsym(RTLD_NEXT, import->name) &&
        (import->is_unbound || *import->slot == own))
        import_rebind(import, wrapper);
}

static void rebind(const struct import *import, void *context)
{
    struct opened *opened = context;
    weak_probe_correct(import, opened->first);
    rebind_signal_function(import, opened->first);
    void *stub = lookup_stub(import->name);
    void *own = stub ? libc_dlsym(opened->first, import->name) : NULL;
    /* Any other value was put there by the program, or by another tool. */
    if (!own || !(import->is_unbound || *import->slot == own || *import->slot == stub))
        return;
    void *global = libc_dlsym(RTLD_DEFAULT, import->name);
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
        imports_visit(module, rebind, &opened);
        if (module == opened.last)
            break;
    }
    dl_iterate_phdr(remember, library);
    /* Its constructors have run. */
    signal_claim_check();
}
