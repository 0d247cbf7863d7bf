#include "common/sources/counters/papi_copy.h"

#include "common/base/text.h"
#include "common/base/unwrapped.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <papi.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool find_in_program(const char *symbol, Dl_info *info)
{
    void *address = libc_dlsym(dlopen(NULL, RTLD_LAZY), symbol);
    return address && dladdr(address, info);
}

bool program_has_papi(void)
{
    return find_in_program("PAPI_library_init", &(Dl_info){0});
}

static bool allocator_is_libcs(void)
{
    Dl_info info;
    return find_in_program("malloc_usable_size", &info) &&
           text_starts_with(text_base_name(info.dli_fname), "libc.so");
}

/* The library that this plug-in was linked with, whatever else defines its symbols. */
static const char *library_path(void)
{
    Dl_info info;
    void *own = dladdr((void *)library_path, &info) ? dlopen(info.dli_fname, RTLD_LAZY) : NULL;
    void *function = own ? libc_dlsym(own, "PAPI_library_init") : NULL;
    return function && dladdr(function, &info) ? info.dli_fname : "";
}

/* Keeps a linker with --as-needed from dropping the library. */
__attribute__((used)) static __typeof__(PAPI_library_init) *const needed = PAPI_library_init;

/* The copy's name makes samples in it count as the profiler's: see code_owner_of(). */
static int copy_to_memory(const char *path)
{
    int original = open(path, O_RDONLY | O_CLOEXEC);
    if (original < 0)
        return -1;
    int copy = memfd_create("/libmpiprof-papi", MFD_CLOEXEC);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(copy, original, NULL, 1 << 30);
    close(original);
    if (sent < 0 && copy >= 0)
        close(copy);
    return sent < 0 ? -1 : copy;
}

void *papi_copy_load(const char **problem)
{
    /* Bound to its own symbols first, the copy also takes libc's free(), not the program's. */
    bool binds_deeply = program_has_papi();
    if (binds_deeply && !allocator_is_libcs()) {
        *problem = "the program has both PAPI and an allocator of its own";
        return NULL;
    }
    int copy = copy_to_memory(library_path());
    if (copy < 0) {
        *problem = strerror(errno);
        return NULL;
    }
    /* The loader remembers a library by its path, so this one must be like no other. */
    static int copies;
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "/proc/self/task/%d/fd/", (int)syscall(SYS_gettid));
    for (int earlier = copies++; earlier > 0; earlier--)
        text_append(path, sizeof path, "./");
    text_append(path, sizeof path, "%d", copy);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | (binds_deeply ? RTLD_DEEPBIND : 0));
    *problem = dlerror();
    close(copy);
    return library;
}
