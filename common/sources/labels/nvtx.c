#include "common/sources/labels/nvtx.h"

#include "common/sources/labels/labels.h"
#include "common/sources/labels/shared_table.h"

#include <wchar.h>

enum { CALLBACKS_TABLE = 1, CORE = 1, CORE2 = 5, NO_PUSH_POP_TRACKING = -2 };
enum { MESSAGE_ASCII = 1, MESSAGE_UNICODE, MESSAGE_REGISTERED };

struct callbacks_table {
    size_t bytes;
    int (*get_slots)(int module, void ****slots, unsigned *count);
};

struct attributes {
    uint16_t version, bytes;
    uint32_t unread[5];
    uint64_t payload;
    int32_t message_type;
    const void *message;
};

/* Each has its name, its module and its number there. */
#define HOOKS(HOOK)                                                                                \
    HOOK(start_ex, CORE, 4)                                                                        \
    HOOK(start_a, CORE, 5)                                                                         \
    HOOK(start_w, CORE, 6)                                                                         \
    HOOK(end, CORE, 7)                                                                             \
    HOOK(push_ex, CORE, 8)                                                                         \
    HOOK(push_a, CORE, 9)                                                                          \
    HOOK(push_w, CORE, 10)                                                                         \
    HOOK(pop, CORE, 11)                                                                            \
    HOOK(domain_start, CORE2, 2)                                                                   \
    HOOK(domain_end, CORE2, 3)                                                                     \
    HOOK(domain_push, CORE2, 4)                                                                    \
    HOOK(domain_pop, CORE2, 5)                                                                     \
    HOOK(register_a, CORE2, 10)                                                                    \
    HOOK(register_w, CORE2, 11)                                                                    \
    HOOK(create_a, CORE2, 12)                                                                      \
    HOOK(create_w, CORE2, 13)

#define INDEX(name, ...) name##_INDEX,
enum { HOOKS(INDEX) HOOK_COUNT };

/* The other tool. The program then holds its handles and ids, not ours. */
static nvtx_entry *_Atomic tools_entry;
static void *_Atomic tools_hooks[HOOK_COUNT];
static atomic_bool has_attached_alone;

#define TOOLS(name) ((__typeof__(name) *)tools_hooks[name##_INDEX])
#define TOOL_OR(otherwise, name, ...) (TOOLS(name) ? TOOLS(name)(__VA_ARGS__) : (otherwise))

/* Labels, by the handles of registered strings. */
static struct shared_table registered;

static const struct label *label_a(const char *text)
{
    return text ? label_named(text, strlen(text), LABEL_TEXT) : NULL;
}

/* Spells it in UTF-8, whatever the program's locale. */
NOT_INLINE static const struct label *label_w(const wchar_t *text)
{
    static const unsigned char first_bytes[] = {0, 0xc0, 0xe0, 0xf0};
    char spelled[REGION_NAME_BYTES + sizeof first_bytes];
    size_t length = 0;
    for (; text && *text && length < REGION_NAME_BYTES; text++) {
        uint32_t character = (uint32_t)*text <= 0x10ffff ? (uint32_t)*text : '?';
        int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
        spelled[length++] = (char)(first_bytes[more] | character >> 6 * more);
        while (more--)
            spelled[length++] = (char)(0x80 | (character >> 6 * more & 0x3f));
    }
    return length ? label_named(spelled, length, LABEL_TEXT) : NULL;
}

static const struct label *label_ex(const struct attributes *attributes)
{
    if (!attributes || attributes->bytes < sizeof *attributes || !attributes->message)
        return NULL;
    if (attributes->message_type == MESSAGE_ASCII)
        return label_a(attributes->message);
    if (attributes->message_type == MESSAGE_UNICODE)
        return label_w(attributes->message);
    if (attributes->message_type != MESSAGE_REGISTERED)
        return NULL;
    const struct label *label = shared_table_find(&registered, (uintptr_t)attributes->message);
    return label || registered.count < SHARED_TABLE_MOST_KEYS ? label : &label_past_limit;
}

/* Each domain has a stack of its own. The default domain is 0. */
static int push(uintptr_t domain, const struct label *label, int level)
{
    label_push(label, label_key(NVTX_STACKS, domain));
    return level;
}

static uint64_t range_key(uintptr_t domain, uint64_t id)
{
    return label_key(NVTX_RANGES, hash_add(hash_add(0, domain), id));
}

static uint64_t new_id(void)
{
    static _Atomic uint64_t last;
    return atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
}

static uint64_t start(uintptr_t domain, const struct label *label, uint64_t id)
{
    label_start_range(label, range_key(domain, id));
    return id;
}

/* Another tool would take a handle of ours for its own. */
static uintptr_t own_handle(const struct label *label)
{
    return tools_entry ? 0 : (uintptr_t)label;
}

static uintptr_t remember(const struct label *label, uintptr_t handle)
{
    struct shared_entry *entry = handle ? shared_table_claim(&registered, handle) : NULL;
    if (entry)
        entry->value = (void *)label;
    return handle;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define DEFINE_RANGES(form, type)                                                                  \
    static int push_##form(type name)                                                              \
    {                                                                                              \
        return push(0, label_##form(name), TOOL_OR(NO_PUSH_POP_TRACKING, push_##form, name));      \
    }                                                                                              \
    static uint64_t start_##form(type name)                                                        \
    {                                                                                              \
        return start(0, label_##form(name), TOOL_OR(new_id(), start_##form, name));                \
    }

#define DEFINE_HANDLES(form, type)                                                                 \
    static uintptr_t register_##form(uintptr_t domain, type text)                                  \
    {                                                                                              \
        const struct label *label = label_##form(text);                                            \
        return remember(label, TOOL_OR(own_handle(label), register_##form, domain, text));         \
    }                                                                                              \
    static uintptr_t create_##form(type name)                                                      \
    {                                                                                              \
        return TOOL_OR(own_handle(label_##form(name)), create_##form, name);                       \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_RANGES(a, const char *)
DEFINE_RANGES(w, const wchar_t *)
DEFINE_RANGES(ex, const struct attributes *)
DEFINE_HANDLES(a, const char *)
DEFINE_HANDLES(w, const wchar_t *)

static int pop(void)
{
    label_pop(label_key(NVTX_STACKS, 0));
    return TOOLS(pop) ? TOOLS(pop)() : NO_PUSH_POP_TRACKING;
}

static void end(uint64_t id)
{
    label_end_range(range_key(0, id));
    if (TOOLS(end))
        TOOLS(end)(id);
}

static int domain_push(uintptr_t domain, const struct attributes *attributes)
{
    return push(domain, label_ex(attributes),
                TOOL_OR(NO_PUSH_POP_TRACKING, domain_push, domain, attributes));
}

static int domain_pop(uintptr_t domain)
{
    label_pop(label_key(NVTX_STACKS, domain));
    return TOOL_OR(NO_PUSH_POP_TRACKING, domain_pop, domain);
}

static uint64_t domain_start(uintptr_t domain, const struct attributes *attributes)
{
    return start(domain, label_ex(attributes), TOOL_OR(new_id(), domain_start, domain, attributes));
}

static void domain_end(uintptr_t domain, uint64_t id)
{
    label_end_range(range_key(domain, id));
    if (TOOLS(domain_end))
        TOOLS(domain_end)(domain, id);
}

#define ENTRY(name, module, number) {(void *)(name), module, number},
static const struct hook {
    void *function;
    int module;
    unsigned number;
} hooks[HOOK_COUNT] = {HOOKS(ENTRY)};

/* NULL if this copy of NVTX lacks it. */
static void **slot_of(const struct callbacks_table *table, const struct hook *hook)
{
    void ***slots = NULL;
    unsigned count = 0;
    bool has_module = table && table->get_slots(hook->module, &slots, &count);
    return has_module && hook->number < count ? slots[hook->number] : NULL;
}

int nvtx_attach(nvtx_table_getter *get_table)
{
    const struct callbacks_table *table = get_table(CALLBACKS_TABLE);
    void **slots[HOOK_COUNT], *unset[HOOK_COUNT];
    for (int index = 0; index < HOOK_COUNT; index++) {
        slots[index] = slot_of(table, &hooks[index]);
        unset[index] = slots[index] ? *slots[index] : NULL;
    }
    if (!tools_entry)
        has_attached_alone = true;
    int result = tools_entry ? tools_entry(get_table) : 1;
    for (int index = 0; result && index < HOOK_COUNT; index++) {
        if (!slots[index])
            continue;
        void *tools = *slots[index] != unset[index] ? *slots[index] : NULL, *earlier = NULL;
        /* A tool that gives each copy of NVTX other hooks keeps the later ones to itself. */
        if (atomic_compare_exchange_strong(&tools_hooks[index], &earlier, tools) ||
            earlier == tools)
            *slots[index] = hooks[index].function;
    }
    return result;
}

nvtx_entry *nvtx_entry_before(nvtx_entry *entry)
{
    /* It would be called with the handles that we have given out. */
    if (has_attached_alone)
        return NULL;
    nvtx_entry *earlier = NULL;
    bool is_first = atomic_compare_exchange_strong(&tools_entry, &earlier, entry);
    return is_first || earlier == entry ? nvtx_attach : NULL;
}
