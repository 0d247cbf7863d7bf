/* The hooks that code built with -finstrument-functions calls. Each also passes the call on to the
 * next definition, which is another library's or the C library's empty one. */
#include "common/base/unwrapped.h"
#include "common/sources/calls/calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>

typedef void hook_function(void *function, void *call_site);

EXPORTED hook_function __cyg_profile_func_enter, __cyg_profile_func_exit;

enum mode { MODE_UNDECIDED, MODE_PASS, MODE_COUNT };

static struct {
    _Atomic enum mode mode;
    hook_function *_Atomic next_enter;
    hook_function *_Atomic next_exit;
} hooks;

/* Other libraries' constructors may run before ours would. False inside itself, where the loader
 * has called an instrumented allocator. */
static COLD bool decide(void)
{
    static FAST_THREAD_LOCAL volatile bool deciding;
    if (deciding)
        return false;
    int program_errno = errno;
    deciding = true;
    hooks.next_enter = (hook_function *)libc_dlsym(RTLD_NEXT, "__cyg_profile_func_enter");
    hooks.next_exit = (hook_function *)libc_dlsym(RTLD_NEXT, "__cyg_profile_func_exit");
    hooks.mode = calls_claim(&hooks) ? MODE_COUNT : MODE_PASS;
    deciding = false;
    errno = program_errno;
    return true;
}

/* Out of line, so that a hook which only passes calls on needs no frame. */
static __attribute__((noinline)) void count(void *function, void *call_site, void *hook_site,
                                            void *stack, bool entering)
{
    if (UNLIKELY(hooks.mode == MODE_UNDECIDED) && !decide())
        return;
    if (hooks.mode == MODE_COUNT)
        (entering ? calls_enter : calls_exit)(&(struct hook_call){
            (uintptr_t)function, (uintptr_t)call_site, (uintptr_t)hook_site, (uintptr_t)stack});
    (entering ? hooks.next_enter : hooks.next_exit)(function, call_site);
}

void __cyg_profile_func_enter(void *function, void *call_site)
{
    if (LIKELY(hooks.mode == MODE_PASS))
        hooks.next_enter(function, call_site);
    else
        count(function, call_site, __builtin_return_address(0), __builtin_dwarf_cfa(), true);
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
    if (LIKELY(hooks.mode == MODE_PASS))
        hooks.next_exit(function, call_site);
    else
        count(function, call_site, __builtin_return_address(0), __builtin_dwarf_cfa(), false);
}
