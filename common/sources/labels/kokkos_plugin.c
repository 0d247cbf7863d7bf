/* What a Kokkos that is linked statically loads as its tool. If the front libraries had these
 * names, they would take another tool's calls of its own hooks. */
#include "common/sources/labels/kokkos.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the lists are bracketed already
#define EXPORT_HOOK(name, slot, parameters, arguments)                                             \
    EXPORTED void kokkosp_##name parameters;                                                       \
    void kokkosp_##name parameters                                                                 \
    {                                                                                              \
        kokkos_##name arguments;                                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)

KOKKOS_HOOKS(EXPORT_HOOK)
