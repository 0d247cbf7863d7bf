#include "common/sources/python/interpreter.h"

#include "common/base/system_library.h"
#include "common/base/text.h"
#include "common/core/code/exports.h"
#include "common/core/module.h"
#include "common/core/state_file.h"

#include <string.h>

struct interpreter *_Atomic python_interpreter;

/* By module: its bias, with its part in the lowest bits. 0 until it has been seen. */
static _Atomic uintptr_t parts[MOST_MODULES + 1];
enum { PART_BITS = 7 };

static atomic_bool has_noted_obstacle;
static bool has_parts;

#define OWN_THREAD "PyGILState_GetThisThreadState"
#define OWN_THREAD_IN_PYPY "PyPyGILState_Ensure"

static void *either_export(const struct image *image, const char *name, const char *old_name)
{
    void *address = image_export(image, name);
    return address ? address : image_export(image, old_name);
}

/* Returns what it is, if its frames cannot be read. */
static const char *examine(const struct image *image, struct interpreter *python)
{
    enum { FIRST_CANDIDATE = 0xc0 }; /* of a release, from which its structures stay as they are */
    if (image_export(image, OWN_THREAD_IN_PYPY))
        return "PyPy";
    /* Py_Version came with 3.11, and PyIter_Send with 3.10. */
    const unsigned long *version = image_export(image, "Py_Version");
    if (!version && !image_export(image, "PyIter_Send"))
        return "a Python older than 3.10";
    python->minor = version ? (int)(*version >> 16) - (3 << 8) : OLDEST_PYTHON;
    if (python->minor < OLDEST_PYTHON || python->minor > NEWEST_PYTHON)
        return "a Python newer than 3.14";
    if (version && (*version & UINT8_MAX) < FIRST_CANDIDATE)
        return "an alpha or beta release of Python";
    if (image_export(image, "_Py_DecRefShared"))
        return "a free-threaded build of Python";
    if (either_export(image, "_Py_NegativeRefcount", "PyModule_Create2TraceRefs"))
        return "a debug build of Python";
    python->own_thread = image_export(image, OWN_THREAD);
    python->running_thread =
        either_export(image, "PyThreadState_GetUnchecked", "_PyThreadState_UncheckedGet");
    python->main_interpreter = image_export(image, "PyInterpreterState_Main");
    python->is_finalizing = either_export(image, "Py_IsFinalizing", "_Py_IsFinalizing");
    bool is_known =
        python->running_thread && python->main_interpreter && python->is_finalizing &&
        python_layout_of(python->minor, image_export(image, "_PyRuntime"), &python->layout);
    return is_known ? NULL : "an unknown build of Python";
}

bool python_is_loaded(const struct interpreter *python)
{
    const struct loaded_code *code = code_map_find(python->code->start, NULL);
    return code && code->module == python->code->module && code->bias == python->code->bias;
}

/* Of several that are loaded at once, the first is followed. */
static void consider(const struct image *image)
{
    void *function = either_export(image, OWN_THREAD, OWN_THREAD_IN_PYPY);
    struct interpreter *former = python_interpreter;
    if (!function || (former && python_is_loaded(former)))
        return;
    struct interpreter found = {.code = code_map_find((uintptr_t)function, NULL)};
    const char *obstacle = examine(image, &found);
    if (!found.code || (obstacle && atomic_exchange(&has_noted_obstacle, true)))
        return;
    static struct python_record spare;
    found.record =
        former && !obstacle ? former->record : state_file_add_single(RECORD_PYTHON, sizeof spare);
    if (!found.record)
        found.record = &spare;
    if (obstacle) {
        text_copy(found.record->obstacle, sizeof spare.obstacle, obstacle);
        python_interpreter = NULL;
        return;
    }
    found.is_in_host = !is_python_binary(module_path(found.code->module));
    found.stand_in =
        (struct loaded_code){.module = found.code->module, .module_hash = found.code->module_hash};
    struct interpreter *python = memory_map(sizeof *python);
    if (python)
        memcpy(python, &found, sizeof found);
    python_interpreter = python;
    parts[found.code->module] = 0;
}

static int consider_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    consider(&(struct image){module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum});
    return 0;
}

void python_find(void)
{
    dl_iterate_phdr(consider_module, NULL);
}

bool python_is_mpi_binding(const char *path)
{
    return strstr(path, "/mpi4py/MPI.") ||
           text_starts_with_any(text_base_name(path), "libffi. libffi-");
}

static enum python_part work_out_part(const struct loaded_code *code)
{
    const char *path = module_path(code->module), *name = text_base_name(path);
    if (text_starts_with_any(name, "libpython libpypy")) {
        struct module_search search = module_search_mappings(code->start);
        if (search.record)
            consider(&search.image);
    }
    const struct interpreter *python = python_interpreter;
    if (python && python->code->module == code->module)
        return python->is_in_host ? PART_HOST : PART_INTERPRETER;
    if (is_python_binary(path) || strstr(path, "/lib-dynload/"))
        return PART_INTERPRETER;
    if (python_is_mpi_binding(path))
        return PART_MPI_BINDING;
    return is_python_package(path) ? PART_PACKAGE : PART_NONE;
}

enum python_part python_part_of(const struct loaded_code *code)
{
    if (!code || code->owner != OWNER_PROGRAM)
        return PART_NONE;
    uintptr_t part = parts[code->module] ^ code->bias;
    if (part && part <= PART_BITS)
        return (enum python_part)part;
    part = work_out_part(code);
    __atomic_store_n(&has_parts, true, __ATOMIC_RELAXED);
    parts[code->module] = code->bias | part;
    return (enum python_part)part;
}

void python_forget(void)
{
    python_interpreter = NULL;
    has_noted_obstacle = false;
    for (size_t module = 0; has_parts && module < COUNT_OF(parts); module++)
        parts[module] = 0;
}
