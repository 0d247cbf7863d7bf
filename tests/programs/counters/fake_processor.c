/* An LD_AUDIT library that stands in for a processor's counters: every event that needs them counts
 * page faults. Unlike a preload, it also reaches libraries that are bound with RTLD_DEEPBIND. */
#include <link.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>

static long (*real_syscall)(long, ...);

static long redirect(long number, void *first, long second, long third, long fourth, long fifth,
                     long sixth)
{
    const struct perf_event_attr *wanted = first;
    if (number != SYS_perf_event_open || wanted->type == PERF_TYPE_SOFTWARE)
        return real_syscall(number, first, second, third, fourth, fifth, sixth);
    struct perf_event_attr faults = {.type = PERF_TYPE_SOFTWARE,
                                     .size = sizeof faults,
                                     .config = PERF_COUNT_SW_PAGE_FAULTS,
                                     .read_format = wanted->read_format,
                                     .disabled = wanted->disabled,
                                     .pinned = wanted->pinned,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    return real_syscall(number, &faults, second, third, fourth, fifth, sixth);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
unsigned la_version(unsigned version)
{
    return version;
}

unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
    (void)map, (void)space, (void)cookie;
    return LA_FLG_BINDFROM | LA_FLG_BINDTO;
}

uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from, uintptr_t *to,
                       unsigned *flags, const char *name)
{
    (void)index, (void)from, (void)to;
    /* The profiler's own syscall() finds libc's by dlsym(). Redirecting that would make a loop. */
    if (strcmp(name, "syscall") != 0 || *flags & LA_SYMB_DLSYM)
        return symbol->st_value;
    real_syscall = (long (*)(long, ...))symbol->st_value;
    return (uintptr_t)redirect;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
