/* C++'s operators new and delete. The C++ library's own call malloc() and free(), and are only
 * passed on. Those of an allocator such as jemalloc or tcmalloc do not, and are tracked here. */
#include "common/sources/heap/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#define NOTHROW "RKSt9nothrow_t"
#define ALIGNED "St11align_val_t"

/* No operator takes more than three words, and one that takes fewer ignores the rest. */
typedef void *new_operator(size_t bytes, uintptr_t second, uintptr_t third);
typedef void delete_operator(void *address, uintptr_t second, uintptr_t third);

struct route {
    const char *name;
    void *next; /* NULL if the C++ library was loaded privately, as under Python */
    bool bypasses_malloc;
    atomic_bool is_found;
};

static const void *module_of(const void *function)
{
    Dl_info info;
    return function && dladdr(function, &info) ? info.dli_fbase : NULL;
}

static COLD void find_route(struct route *route)
{
    int program_errno = errno;
    route->next = dlsym(RTLD_NEXT, route->name);
    route->bypasses_malloc = module_of(route->next) == module_of(dlsym(RTLD_NEXT, "malloc"));
    errno = program_errno;
    route->is_found = true;
}

ALWAYS_INLINE void *next_of(struct route *route)
{
    if (UNLIKELY(!atomic_load_explicit(&route->is_found, memory_order_acquire)))
        find_route(route);
    return route->next;
}

/* Only a C++ library can run the new-handler, or throw bad_alloc. */
static COLD void *fail(const struct route *route, bool may_throw, size_t bytes, uintptr_t second,
                       uintptr_t third)
{
    static const char *const libraries[] = {"libstdc++.so.6", "libc++.so.1"};
    for (size_t index = 0; index < COUNT_OF(libraries); index++) {
        void *library = dlopen(libraries[index], RTLD_LAZY | RTLD_NOLOAD);
        new_operator *own = library ? (new_operator *)dlsym(library, route->name) : NULL;
        if (own)
            return own(bytes, second, third);
    }
    if (may_throw)
        abort();
    return NULL;
}

ALWAYS_INLINE void *allocate(struct route *route, bool is_aligned, bool may_throw, size_t bytes,
                             uintptr_t second, uintptr_t third)
{
    new_operator *next = (new_operator *)next_of(route);
    if (next && route->bypasses_malloc)
        return heap_allocated(next(bytes, second, third), bytes);
    if (next)
        return next(bytes, second, third);
    void *address = NULL;
    if (!is_aligned)
        address = malloc(max_u64(bytes, 1));
    else if (posix_memalign(&address, max_u64(second, sizeof address), max_u64(bytes, 1)) != 0)
        address = NULL;
    return address ? address : fail(route, may_throw, bytes, second, third);
}

ALWAYS_INLINE void release(struct route *route, void *address, uintptr_t second, uintptr_t third)
{
    delete_operator *next = (delete_operator *)next_of(route);
    if (route->bypasses_malloc)
        heap_freeing(address);
    if (next)
        next(address, second, third);
    else
        free(address);
}

/* Found as we are loaded, since a later search would clear the program's dlerror(). */
#define DEFINE_ROUTE(function, linked)                                                             \
    static struct route function##_route = {.name = (linked)};                                     \
    __attribute__((constructor)) static void find_##function(void)                                 \
    {                                                                                              \
        next_of(&function##_route);                                                                \
    }

#define DEFINE_NEW(function, linked, is_aligned, may_throw)                                        \
    DEFINE_ROUTE(function, linked)                                                                 \
    EXPORTED new_operator function __asm__(linked);                                                \
    void *function(size_t bytes, uintptr_t second, uintptr_t third)                                \
    {                                                                                              \
        return allocate(&function##_route, is_aligned, may_throw, bytes, second, third);           \
    }

#define DEFINE_DELETE(function, linked)                                                            \
    DEFINE_ROUTE(function, linked)                                                                 \
    EXPORTED delete_operator function __asm__(linked);                                             \
    void function(void *address, uintptr_t second, uintptr_t third)                                \
    {                                                                                              \
        release(&function##_route, address, second, third);                                        \
    }

#define DEFINE_OPERATORS(form, new_stem, delete_stem)                                              \
    DEFINE_NEW(new_##form, new_stem, false, true)                                                  \
    DEFINE_NEW(new_##form##_nothrow, new_stem NOTHROW, false, false)                               \
    DEFINE_NEW(new_##form##_aligned, new_stem ALIGNED, true, true)                                 \
    DEFINE_NEW(new_##form##_aligned_nothrow, new_stem ALIGNED NOTHROW, true, false)                \
    DEFINE_DELETE(delete_##form, delete_stem)                                                      \
    DEFINE_DELETE(delete_##form##_sized, delete_stem "m")                                          \
    DEFINE_DELETE(delete_##form##_nothrow, delete_stem NOTHROW)                                    \
    DEFINE_DELETE(delete_##form##_aligned, delete_stem ALIGNED)                                    \
    DEFINE_DELETE(delete_##form##_sized_aligned, delete_stem "m" ALIGNED)                          \
    DEFINE_DELETE(delete_##form##_aligned_nothrow, delete_stem ALIGNED NOTHROW)

DEFINE_OPERATORS(object, "_Znwm", "_ZdlPv")
DEFINE_OPERATORS(array, "_Znam", "_ZdaPv")
