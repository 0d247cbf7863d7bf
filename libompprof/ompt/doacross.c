#include "libompprof/ompt/doacross.h"

#include "common/core/alternate_stack.h"
#include "common/entry/imports.h"
#include "libompprof/model/doacross.h"
#include "libompprof/ompt/address.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define WAIT_NAME "__kmpc_doacross_wait"

static void (*real_wait)(void *location, int thread, const void *iteration);

/* An import that is not yet bound may be meant for another copy of libomp, or for a tool. */
static atomic_bool has_rival;

static struct wrapped_code {
    struct code_range range;
    struct wrapped_code *next;
} * _Atomic wrapped;

static void measure_wait(void *location, int thread, const void *iteration)
{
    /* GCC's code comes by way of libomp's GOMP function, and gets its loop's place. */
    const void *caller = __builtin_return_address(0);
    if (UNLIKELY(!address_is_users(caller)))
        RECORD(caller = self->top->address);
    if (!doacross_begin_untimed(caller))
        doacross_begin_timed(caller);
    real_wait(location, thread, iteration);
    doacross_end();
}

static void wrap_import(const struct import *import, void *unused)
{
    (void)unused;
    if ((*import->slot == (void *)real_wait || (import->is_unbound && !has_rival)) &&
        strcmp(import->name, WAIT_NAME) == 0)
        import_rebind(import, (void *)measure_wait);
}

static bool is_wrapped(const void *address)
{
    const struct wrapped_code *code = wrapped;
    while (code && !range_holds(code->range, address))
        code = code->next;
    return code;
}

/* The loader's lock makes threads take turns, so none is binding the import as it is changed. */
static int wrap_if_inside(struct dl_phdr_info *loaded, size_t size, void *address)
{
    (void)size;
    struct link_map module = {.l_addr = loaded->dlpi_addr};
    bool is_inside = false;
    for (int index = 0; index < loaded->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[index];
        uintptr_t start = loaded->dlpi_addr + segment->p_vaddr;
        is_inside |= segment->p_type == PT_LOAD && (uintptr_t)address - start < segment->p_memsz;
        if (segment->p_type == PT_DYNAMIC)
            module.l_ld = (void *)start; // NOLINT(performance-no-int-to-ptr)
    }
    struct wrapped_code *code = is_inside && !is_wrapped(address) ? malloc(sizeof *code) : NULL;
    if (code) {
        imports_visit(&module, wrap_import, NULL);
        *code = (struct wrapped_code){range_around(address), wrapped};
        wrapped = code;
    }
    return is_inside;
}

static void wrap_module(void *address)
{
    dl_iterate_phdr(wrap_if_inside, address);
}

void doacross_wrap_waits_of(const void *address)
{
    if (real_wait && address && !is_wrapped(address))
        alternate_stack_run(wrap_module, (void *)address);
}

void doacross_set_runtime(void *runtime)
{
    void *own = runtime ? dlsym(runtime, WAIT_NAME) : NULL, *first = dlsym(RTLD_DEFAULT, WAIT_NAME);
    if (real_wait || (first && first != own))
        has_rival = true;
    if (!real_wait)
        real_wait = (__typeof__(real_wait))own;
    doacross_wrap_waits_of(own);
}
