#include "common/sources/labels/kokkos.h"

#include "common/base/unwrapped.h"
#include "common/sources/labels/labels.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the lists are bracketed already
#define MEMBER(name, slot, parameters, arguments) void(*name) parameters;

/* The other tool. Kokkos sets its hooks up on one thread, before it calls any. */
static struct {
    void *library;
    KOKKOS_HOOKS(MEMBER)
    bool has_all_label_hooks;
    bool needs_our_fences;
    void (*fence)(uint32_t device);
} tool;

/* Kokkos fences before every label hook that is set, or before none. So if we have set one that the
 * tool lacks, Kokkos is told not to, and we fence before just the tool's. */
static void fence_for(const void *hook)
{
    if (UNLIKELY(hook) && tool.needs_our_fences && tool.fence)
        tool.fence(0);
}

/* The tool's own time stays outside the region. */
#define DEFINE_BEGIN(name, parameters, arguments, search, family)                                  \
    void kokkos_##name parameters                                                                  \
    {                                                                                              \
        fence_for((void *)tool.name);                                                              \
        if (tool.name)                                                                             \
            tool.name arguments;                                                                   \
        label_push(label ? label_named(label, strlen(label), search) : NULL,                       \
                   label_key(family, 0));                                                          \
    }

#define DEFINE_END(name, parameters, arguments, family)                                            \
    void kokkos_##name parameters                                                                  \
    {                                                                                              \
        fence_for((void *)tool.name);                                                              \
        label_pop(label_key(family, 0));                                                           \
        if (tool.name)                                                                             \
            tool.name arguments;                                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define DEFINE_KERNEL(kind)                                                                        \
    DEFINE_BEGIN(begin_parallel_##kind, (const char *label, uint32_t device, uint64_t *kernel),    \
                 (label, device, kernel), LABEL_TEXT_OR_TYPE, KOKKOS_KERNELS)                      \
    DEFINE_END(end_parallel_##kind, (uint64_t kernel), (kernel), KOKKOS_KERNELS)

/* clang-format off */
DEFINE_KERNEL(for)
DEFINE_KERNEL(reduce)
DEFINE_KERNEL(scan)
DEFINE_BEGIN(push_profile_region, (const char *label), (label), LABEL_TEXT, KOKKOS_REGIONS)
DEFINE_END(pop_profile_region, (void), (), KOKKOS_REGIONS)
/* clang-format on */

void kokkos_request_tool_settings(uint32_t count, struct kokkos_settings *settings)
{
    if (tool.request_tool_settings)
        tool.request_tool_settings(count, settings);
    if (tool.has_all_label_hooks)
        return;
    tool.needs_our_fences = settings->requires_global_fencing;
    settings->requires_global_fencing = false;
}

void kokkos_provide_tool_programming_interface(uint32_t count, struct kokkos_actions actions)
{
    tool.fence = actions.fence;
    if (tool.provide_tool_programming_interface)
        tool.provide_tool_programming_interface(count, actions);
}

void kokkos_set_hooks(void (*set_callbacks)(struct kokkos_hook_set))
{
    struct kokkos_hook_set set = {0};
#define PUT(name, slot, ...) set.slots[slot] = (void *)kokkos_##name;
    KOKKOS_HOOKS(PUT)
    set_callbacks(set);
}

static void adopt(void *library)
{
    tool.library = library;
#define FIND(name, ...) tool.name = (__typeof__(tool.name))libc_dlsym(library, "kokkosp_" #name);
    KOKKOS_HOOKS(FIND)
    tool.has_all_label_hooks = true;
#define CHECK(name, ...) tool.has_all_label_hooks &= tool.name != NULL;
    KOKKOS_LABEL_HOOKS(CHECK)
}

void *kokkos_hook_before(void *library, const char *name)
{
#define ENTRY(name, ...) {"kokkosp_" #name, (void *)kokkos_##name},
    static const struct {
        const char *name;
        void *hook;
    } hooks[] = {KOKKOS_HOOKS(ENTRY)};
    if (!tool.library)
        adopt(library);
    /* A later library is one that the first tool passes the calls on to. */
    for (size_t index = 0; library == tool.library && index < COUNT_OF(hooks); index++)
        if (strcmp(name, hooks[index].name) == 0)
            return hooks[index].hook;
    return NULL;
}
