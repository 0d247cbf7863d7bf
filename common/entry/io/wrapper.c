#include "common/entry/io/wrapper.h"

#include "common/base/unwrapped.h"

#include <errno.h>
#include <unwind.h>

void *io_find_next(struct io_next *next)
{
    const char *symbol = next->symbol;
    int program_errno = errno;
    void *found = libc_dlsym(RTLD_NEXT, symbol);
    if (!found) {
        /* Some glibcs keep the __xstat() family for old programs alone. */
        found = dlvsym(RTLD_NEXT, symbol, FIRST_GLIBC);
        found = found ? found : dlvsym(RTLD_NEXT, symbol, "GLIBC_2.4");
        dlerror();
    }
    next->address = found;
    errno = program_errno;
    return found;
}

void io_find_every_next(void)
{
    extern struct io_next first[] __asm__("__start_io_next") __attribute__((visibility("hidden")));
    extern struct io_next end[] __asm__("__stop_io_next") __attribute__((visibility("hidden")));
    static atomic_bool is_done;
    if (atomic_exchange(&is_done, true))
        return;
    for (struct io_next *next = first; next < end; next++)
        if (!next->address)
            io_find_next(next);
}

/* What libraries read as they are loaded is not worth a remark. A preload's turn comes last. */
static bool is_loaded;

__attribute__((constructor)) static void note_load(void)
{
    io_find_every_next();
    is_loaded = true;
}

void io_finish_open(struct io_call *call, bool counts, const char *path, int descriptor,
                    FILE *stream)
{
    if (counts)
        io_end_open(call, descriptor, stream);
    else if (io_is_on) /* The number may be that of a descriptor that was closed unseen. */
        io_descriptors_forget(descriptor, descriptor);
    else if (is_loaded && path && descriptor >= 0)
        io_note_missed_open(path);
}

_Unwind_Reason_Code io_personality(int version, _Unwind_Action actions, uint64_t language,
                                   struct _Unwind_Exception *exception,
                                   struct _Unwind_Context *context);

__attribute__((used)) _Unwind_Reason_Code io_personality(int version, _Unwind_Action actions,
                                                         uint64_t language,
                                                         struct _Unwind_Exception *exception,
                                                         struct _Unwind_Context *context)
{
    (void)version, (void)language, (void)exception, (void)context;
    if (actions & _UA_CLEANUP_PHASE)
        io_abandon_call();
    return _URC_CONTINUE_UNWIND;
}
