/* Finds and calls a tool as a static Kokkos 3.7 to 4.6 does, of which Debian and conda-forge have
 * no build. Unlike a serial Kokkos, it shows its fences. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct actions {
    void (*fence)(uint32_t device);
    void *padding[31];
};

static void *tool;
static bool settings[256] = {true};

__attribute__((noinline)) static const char *parse_environment_variables(void)
{
    const char *older = getenv("KOKKOS_PROFILE_LIBRARY"), *library = getenv("KOKKOS_TOOLS_LIBS");
    if ((older && library && strcmp(older, library) != 0) || getenv("KOKKOS_TOOLS_ARGS"))
        abort();
    return library ? library : older;
}

static void fence(uint32_t device)
{
    (void)device;
    puts("other fence");
}

static void *hook(const char *name, bool may_fence)
{
    void *function = tool ? dlsym(tool, name) : NULL;
    if (function && may_fence && settings[0])
        fence(0);
    return function;
}

static void kernel(const char *label, const char *begin_name, const char *end_name)
{
    uint64_t id = 0;
    void (*begin)(const char *, uint32_t, uint64_t *) = hook(begin_name, true);
    if (begin)
        begin(label, 0, &id);
    void (*end)(uint64_t) = hook(end_name, true);
    if (end)
        end(id);
}

int main(int argc, char **argv)
{
    const char *library = parse_environment_variables();
    library = argc > 1 ? argv[1] : library;
    tool = library ? dlopen(library, RTLD_NOW | RTLD_GLOBAL) : NULL;
    void (*request)(uint32_t, bool *) = hook("kokkosp_request_tool_settings", false);
    void (*provide)(uint32_t, struct actions) =
        hook("kokkosp_provide_tool_programming_interface", false);
    if (request)
        request(1, settings);
    if (provide)
        provide(1, (struct actions){.fence = fence});
    kernel("stencil", "kokkosp_begin_parallel_for", "kokkosp_end_parallel_for");
    kernel("norm", "kokkosp_begin_parallel_reduce", "kokkosp_end_parallel_reduce");
    const char *seen = getenv("KOKKOS_TOOLS_LIBS");
    printf("other variable %s\n", seen ? seen : "none");
    return 0;
}
