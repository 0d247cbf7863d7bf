/* The hooks for Kokkos's kernels and regions. Each also calls that of another tool, if there is
 * one. The interface is that of Kokkos_Profiling_C_Interface.h, which has not changed since 3.4. */
#ifndef MPIPROF_SOURCES_LABELS_KOKKOS_H
#define MPIPROF_SOURCES_LABELS_KOKKOS_H

#include "common/base/compiler.h"

#include <stdbool.h>

struct kokkos_actions {
    void (*fence)(uint32_t device);
    void *padding[31];
};

struct kokkos_settings {
    bool requires_global_fencing;
};

#define KOKKOS_BEGIN_HOOK(HOOK, name, slot)                                                        \
    HOOK(name, slot, (const char *label, uint32_t device, uint64_t *kernel),                       \
         (label, device, kernel))

/* Each has its name less kokkosp_, its place in Kokkos's set, its parameters and its arguments. */
#define KOKKOS_LABEL_HOOKS(HOOK)                                                                   \
    KOKKOS_BEGIN_HOOK(HOOK, begin_parallel_for, 4)                                                 \
    HOOK(end_parallel_for, 5, (uint64_t kernel), (kernel))                                         \
    KOKKOS_BEGIN_HOOK(HOOK, begin_parallel_reduce, 6)                                              \
    HOOK(end_parallel_reduce, 7, (uint64_t kernel), (kernel))                                      \
    KOKKOS_BEGIN_HOOK(HOOK, begin_parallel_scan, 8)                                                \
    HOOK(end_parallel_scan, 9, (uint64_t kernel), (kernel))                                        \
    HOOK(push_profile_region, 10, (const char *label), (label))                                    \
    HOOK(pop_profile_region, 11, (void), ())

#define KOKKOS_HOOKS(HOOK)                                                                         \
    KOKKOS_LABEL_HOOKS(HOOK)                                                                       \
    HOOK(provide_tool_programming_interface, 26, (uint32_t count, struct kokkos_actions actions),  \
         (count, actions))                                                                         \
    HOOK(request_tool_settings, 27, (uint32_t count, struct kokkos_settings * settings),           \
         (count, settings))

// NOLINTBEGIN(bugprone-macro-parentheses): the lists are bracketed already
#define DECLARE_HOOK(name, slot, parameters, arguments)                                            \
    void kokkos_##name parameters CORE_SYMBOL(kokkos_##name);
KOKKOS_HOOKS(DECLARE_HOOK)
#undef DECLARE_HOOK
// NOLINTEND(bugprone-macro-parentheses)

struct kokkos_hook_set {
    void *slots[275];
};

/* Hands the hooks to Kokkos::Tools::Experimental::set_callbacks(). */
void kokkos_set_hooks(void (*set_callbacks)(struct kokkos_hook_set)) CORE_SYMBOL(kokkos_set_hooks);

/* For a look-up in another tool's library: our hook of that name, which calls the tool's. NULL if
 * we have none, or already stand before another tool. Changes dlerror(). */
void *kokkos_hook_before(void *library, const char *name) CORE_SYMBOL(kokkos_hook_before);

#endif
