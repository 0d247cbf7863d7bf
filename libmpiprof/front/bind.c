/* Points each stub, at its first call, at the back end or straight at the MPI. */
#include "common/base/message.h"
#include "common/core/process.h"
#include "common/entry/loader_work.h"
#include "common/sources/python/recent_sites.h"
#include "libmpiprof/front/attach.h"
#include "libmpiprof/front/lookup.h"

#include <pthread.h>
#include <stddef.h>

/* Packed, and found by offset: a pointer would need the loader's work, in every process. */
static const struct symbol_names {
#define MPI_SYMBOL(name, function, entry) char of_##name[sizeof #name];
#include "generated/mpi_symbols.def"
#undef MPI_SYMBOL
} symbol_names = {
#define MPI_SYMBOL(name, function, entry) #name,
#include "generated/mpi_symbols.def"
#undef MPI_SYMBOL
};

struct symbol {
    uint32_t name_offset;
    uint8_t entry;
    uint16_t function;
};

static const struct symbol symbols[] = {
#define MPI_SYMBOL(name, function, entry)                                                          \
    {offsetof(struct symbol_names, of_##name), entry, FUNCTION_##function},
#include "generated/mpi_symbols.def"
#undef MPI_SYMBOL
};

static const char *name_of(const struct symbol *symbol)
{
    return (const char *)&symbol_names + symbol->name_offset;
}

/* The resolver of stubs.S; see jump_table.h. */
void *stub_bind(uint32_t number, void *_Atomic *table, const void *return_address);

/* In fortran_gate.S. */
void stub_fortran_gate(void);
extern fortran_entry *stub_fortran_entry;

static void *_Atomic *_Atomic stub_targets;

static struct {
    pthread_once_t once;
    const struct mpi_backend *_Atomic backend; /* NULL: calls go straight to the MPI */
    _Atomic bool attached;
    _Atomic bool reported;
    struct mpi_library library;
    struct fortran_binding fortran[COUNT_OF(symbols)];
} front;

/* Guards the stores to stub_targets. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static enum routing routing;
static struct route {
    void *next; /* NULL until the stub is bound */
    void *wrapped;
    bool serves_python;
    /* While this is set, the stub stays unbound, so that each call has its Python line noted. */
    void *_Atomic after_note;
} routes[COUNT_OF(symbols)];

static void *point_stub(size_t number)
{
    const struct mpi_backend *backend = front.backend;
    bool is_wrapped =
        backend && routing <= backend->wrappers[symbols[number].function].last_wrapped;
    void *target = is_wrapped ? routes[number].wrapped : routes[number].next;
    routes[number].after_note = is_wrapped && routes[number].serves_python ? target : NULL;
    stub_targets[number] = routes[number].after_note ? stub_targets[COUNT_OF(symbols)] : target;
    return target;
}

static void reroute(enum routing from, enum routing to)
{
    pthread_mutex_lock(&lock);
    if (routing == from) {
        routing = to;
        for (size_t number = 0; number < COUNT_OF(symbols); number++)
            if (routes[number].next)
                point_stub(number);
    }
    pthread_mutex_unlock(&lock);
}

static void stop_wrapping(void)
{
    front.backend = NULL;
    front.reported = true;
    void *unbound = stub_targets[COUNT_OF(symbols)];
    for (size_t number = 0; number < COUNT_OF(symbols); number++) {
        routes[number].after_note = NULL;
        stub_targets[number] = unbound;
    }
}

static void attach(void)
{
    front.library.fortran = front.fortran;
    front.library.stop_wrapping = stop_wrapping;
    front.library.reroute = reroute;
    const struct mpi_backend *backend =
        attach_backend(&front.library, lookup_anywhere("PMPI_Finalize"));
    if (!backend)
        process_await_no_mpi();
    stub_fortran_entry = backend ? backend->fortran : NULL;
    front.backend = backend;
    front.attached = true;
}

static int answer_no(int *flag)
{
    *flag = 0;
    return 0;
}

static int fail(void)
{
    return 1;
}

/* For a constructor that tests a weak MPI symbol before we can clear it, and so finds our stub. */
static void *stand_in_for(const struct symbol *symbol)
{
    if (symbol->entry != ENTRY_FORTRAN &&
        (symbol->function == FUNCTION_Initialized || symbol->function == FUNCTION_Finalized))
        return (void *)answer_no;
    message_print("%s was called, but no MPI library in this process has it; the call fails.",
                  name_of(symbol));
    return (void *)fail;
}

static bool starts_mpi(const struct symbol *symbol)
{
    return symbol->function == FUNCTION_Init || symbol->function == FUNCTION_Init_thread ||
           symbol->function == FUNCTION_Session_init;
}

static void *choose_fortran_target(uint32_t number, const struct wrapper_pair *pair, void *next)
{
    pthread_mutex_lock(&lock);
    bool has_own = pair->fortran && (!pair->binding->next || pair->binding->next == next);
    struct fortran_binding *binding = has_own ? pair->binding : &front.fortran[number];
    binding->next = next;
    binding->function = symbols[number].function;
    pthread_mutex_unlock(&lock);
    return has_own ? pair->fortran : (void *)stub_fortran_gate;
}

static void *choose_target(uint32_t number, void *next)
{
    const struct symbol *symbol = &symbols[number];
    pthread_once(&front.once, attach);
    const struct mpi_backend *backend = front.backend;
    if (front.reported && starts_mpi(symbol) && symbol->entry == ENTRY_C)
        message_for_job("%s came after the profile had ended, so the rest of the job runs "
                        "unprofiled.",
                        name_of(symbol));
    if (!backend)
        return next;
    const struct wrapper_pair *pair = &backend->wrappers[symbol->function];
    if (symbol->entry == ENTRY_FORTRAN)
        return choose_fortran_target(number, pair, next);
    /* A library other than the MPI may supply a function, as MPI-IO libraries once did. */
    if (!front.library.pmpi[symbol->function] || !front.library.next[symbol->function])
        return next;
    if (symbol->entry == ENTRY_C)
        return pair->wrapper;
    return pair->pmpi ? pair->pmpi : next;
}

/* The loader is asked only when it must be: each question waits for any thread that is inside
 * dlopen(). */
static void *find_next(const struct symbol *symbol)
{
    void **known = symbol->entry == ENTRY_C ? front.library.next : front.library.pmpi;
    if (front.attached && symbol->entry != ENTRY_FORTRAN && known[symbol->function])
        return known[symbol->function];
    return lookup_anywhere(name_of(symbol));
}

struct binding {
    uint32_t number;
    void *target;
};

static void bind_stub(void *wanted)
{
    struct binding *binding = wanted;
    const struct symbol *symbol = &symbols[binding->number];
    void *next = find_next(symbol);
    if (!next) {
        binding->target = stand_in_for(symbol);
        return;
    }
    void *wrapped = choose_target(binding->number, next);
    pthread_mutex_lock(&lock);
    struct route *route = &routes[binding->number];
    route->next = next;
    route->wrapped = wrapped;
    route->serves_python = symbol->entry == ENTRY_C && python_uses_mpi4py();
    binding->target = point_stub(binding->number);
    pthread_mutex_unlock(&lock);
}

void *stub_bind(uint32_t number, void *_Atomic *table, const void *return_address)
{
    void *target = routes[number].after_note;
    if (target) {
        python_note_call(return_address);
        return target;
    }
    stub_targets = table;
    struct binding binding = {.number = number};
    loader_work_run(bind_stub, &binding);
    return binding.target;
}
