/* The executable and scripts are the user's. So is a shared library that lies under the
 * program's prefix, in a build folder or with main's sources, unless it is well known, or has no
 * lines where the program has them. One that was installed elsewhere is a library.
 *
 * A program that is itself installed, with no source of the user's, is "packaged". All its
 * modules but the well-known ones then count as the user's, or the report would name nothing but
 * main().
 *
 * Within the user's modules, code that was included or linked from elsewhere is a library's, but
 * a file in main's own folder never is. The user's lists come before all of these rules. */
#include "report/analysis/owners/owners.h"

#include "common/base/system_library.h"
#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "report/analysis/owners/folders.h"
#include "report/base/place.h"

#define LIBRARY_FOLDERS "lib lib64"

/* Python names code that has no file in angle brackets. Libraries generate most of it. */
static bool is_generated(const char *file)
{
    return file[0] == '<';
}

static bool is_python_source(const char *file)
{
    const char *ending = strrchr(file, '.');
    return is_generated(file) || (ending && strcmp(ending, ".py") == 0);
}

/* An executable or a script. */
static bool is_program(const char *path)
{
    return !is_shared_library(path) && path[0] != '[' && !is_python_binary(path) &&
           !is_python_standard(path);
}

static bool is_installed(const struct module_row *module, const char *folders)
{
    return module->package_prefix || path_is_managed(module->path) ||
           prefix_is_installed(folder_before(module->path, folders));
}

/* Distributions record their sources as relative paths, or under /usr/src. */
static bool may_be_users_source(const char *file)
{
    return file && file[0] == '/' && !is_library_header(file) && !path_is_managed(file) &&
           !text_starts_with(file, "/usr/src/debug/");
}

static bool is_native_main(const char *function, const char *file)
{
    return is_main_function(function) && file && !is_python_source(file);
}

static void find_main(struct owners *owners)
{
    FOR_EACH_ROW (frame_row, frame, owners->profile, ROWS_FRAMES)
        if (!owners->main_file && is_native_main(frame->function, frame->function_file)) {
            owners->main_file = frame->function_file;
            owners->main_module = frame->module;
        }
    FOR_EACH_ROW (location_row, location, owners->profile, ROWS_LOCATIONS)
        if (!owners->main_file && is_native_main(location->function, location->file)) {
            owners->main_file = location->file;
            owners->main_module = location->module;
        }
}

static const struct module_row *module_row_of(const struct owners *owners, const char *module)
{
    return module
               ? profile_find(owners->profile, ROWS_MODULES, &(struct module_row){.module = module})
               : NULL;
}

static bool is_well_known_package(const char *path)
{
    struct folder before = folder_before(path, "site-packages dist-packages");
    return before.length && is_well_known_library(strchr(path + before.length, '/') + 1);
}

static enum code_origin origin_of_python(const struct owners *owners, const char *path)
{
    if (is_generated(path)) {
        bool may_be_typed = text_starts_with_any(path, "<string> <stdin> <ipython <python-input");
        return may_be_typed && !owners->has_script ? ORIGIN_OWN : ORIGIN_LIBRARY;
    }
    bool is_library = is_python_package(path) ? !owners->is_packaged || is_well_known_package(path)
                                              : is_python_standard(path);
    return is_library ? ORIGIN_LIBRARY : ORIGIN_OWN;
}

static bool is_packaged(const struct owners *owners)
{
    bool has_program = false;
    FOR_EACH_ROW (module_row, module, owners->profile, ROWS_MODULES) {
        if (is_generated(module->path) && origin_of_python(owners, module->path) != ORIGIN_OWN)
            continue;
        if (is_program(module->path) && !is_installed(module, "bin sbin libexec " LIBRARY_FOLDERS))
            return false;
        has_program |= is_program(module->path);
    }
    FOR_EACH_ROW (location_row, location, owners->profile, ROWS_LOCATIONS) {
        const struct module_row *module = module_row_of(owners, location->module);
        if (module && is_program(module->path) && may_be_users_source(location->file) &&
            strcmp(location->file, module->path) != 0)
            return false;
    }
    return has_program;
}

static bool holds_program(const struct owners *owners, struct folder folder)
{
    FOR_EACH_ROW (module_row, module, owners->profile, ROWS_MODULES)
        if (is_program(module->path) && folder_holds(folder, module->path) &&
            !is_python_package(module->path))
            return true;
    return owners->main_file && folder_holds(folder, owners->main_file);
}

/* Whether one of its sources lies with main's, or in a folder under or above that. */
static bool shares_sources(const struct owners *owners, const struct module_row *module)
{
    const char *main_file = owners->main_file;
    FOR_EACH_ROW (location_row, location, owners->profile, ROWS_LOCATIONS) {
        if (!main_file || location->module != module->module || !location->file)
            continue;
        struct folder common = folder_in_common(main_file, location->file);
        if (!folder_is_general(common) && (common.length == folder_of(main_file).length ||
                                           common.length == folder_of(location->file).length))
            return true;
    }
    return false;
}

static bool has_lines(const struct owners *owners, const struct module_row *module)
{
    FOR_EACH_ROW (location_row, location, owners->profile, ROWS_LOCATIONS)
        if (location->module == module->module && location_has_line(location))
            return true;
    return false;
}

static bool is_own_shared_library(const struct owners *owners, const struct module_row *module)
{
    const char *path = module->path;
    struct folder prefix = folder_before(path, LIBRARY_FOLDERS);
    /* A line of its caller says more than none. */
    if ((owners->main_file || owners->has_script) && !owners->is_packaged &&
        !has_lines(owners, module))
        return false;
    if (is_well_known_library(text_base_name(path)))
        return !prefix.length && holds_program(owners, folder_of(path));
    if (owners->is_packaged)
        return true;
    if (holds_program(owners, prefix)) {
        bool holds_others = module->package_prefix || path_is_managed(path) ||
                            (prefix_is_installed(prefix) && folder_is_general(prefix));
        return !holds_others || shares_sources(owners, module);
    }
    if (is_installed(module, LIBRARY_FOLDERS))
        return false;
    return !prefix.length || prefix_is_build_tree(prefix) || shares_sources(owners, module);
}

static enum code_origin origin_in_list(const struct code_list_entry *entry, enum code_origin usual)
{
    if (entry->setting == SETTING_OWN_CODE)
        return ORIGIN_OWN;
    return usual == ORIGIN_OWN ? ORIGIN_LIBRARY : usual;
}

static enum code_origin origin_of_module(const struct owners *owners,
                                         const struct module_row *module)
{
    const char *path = module->path;
    if (is_system_library(path))
        return ORIGIN_SYSTEM;
    if (is_python_binary(path))
        return ORIGIN_INTERPRETER;
    if (is_generated(path) || is_python_package(path) || is_python_standard(path))
        return origin_of_python(owners, path);
    return !is_shared_library(path) || is_own_shared_library(owners, module) ? ORIGIN_OWN
                                                                             : ORIGIN_LIBRARY;
}

struct owners owners_decide(const struct profile *profile, struct arena *arena)
{
    struct owners owners = {profile, code_lists_read(profile, arena),
                            .of_module = arena_array(arena, profile->sets[ROWS_MODULES].count,
                                                     sizeof *owners.of_module)};
    if (!owners.of_module)
        return owners;
    find_main(&owners);
    FOR_EACH_ROW (module_row, module, profile, ROWS_MODULES)
        owners.has_script |= is_python_source(module->path) && !is_generated(module->path) &&
                             origin_of_python(&owners, module->path) == ORIGIN_OWN;
    owners.is_packaged = is_packaged(&owners);
    enum code_origin *next = owners.of_module;
    FOR_EACH_ROW (module_row, module, profile, ROWS_MODULES) {
        const struct code_list_entry *entry = code_lists_match(&owners.lists, module->path);
        enum code_origin usual = origin_of_module(&owners, module);
        *next++ = entry ? origin_in_list(entry, usual) : usual;
    }
    FOR_EACH_ROW (location_row, location, profile, ROWS_LOCATIONS)
        code_lists_match(&owners.lists, location->file);
    FOR_EACH_ROW (frame_row, frame, profile, ROWS_FRAMES)
        code_lists_match(&owners.lists, frame->file);
    return owners;
}

static bool is_of_header_library(const char *function)
{
    const char *owner =
        function && text_starts_with(function, "lambda ") ? strstr(function, " in ") : NULL;
    return function &&
           text_starts_with_any(owner ? owner + strlen(" in ") : function,
                                "std:: __gnu_cxx:: boost:: Eigen:: Kokkos:: KokkosBlas:: "
                                "KokkosSparse:: RAJA:: thrust:: tbb:: fmt:: pybind11::");
}

static bool is_languages_header(const char *file)
{
    return path_has_folder(file, "c++ gcc clang bits") ||
           folder_of(file).length == strlen("/usr/include/");
}

/* Whether a function in one of the user's modules was linked or included from elsewhere. */
static bool is_taken_in(const struct owners *owners, const char *module, const char *file,
                        const char *function)
{
    const char *main_file = owners->main_file;
    struct folder common =
        main_file && file ? folder_in_common(file, main_file) : (struct folder){file, 0};
    if (common.length && common.length == folder_of(file).length)
        return false;
    if (is_of_header_library(function))
        return true;
    bool is_beside_main = main_file && module == owners->main_module && !owners->is_packaged;
    if (!file)
        return is_beside_main && !is_main_function(function);
    struct folder prefix = folder_before(file, "include");
    if (prefix.length > common.length && prefix_is_installed(prefix) && !owners->is_packaged)
        return true;
    if (!is_beside_main)
        return common.length && path_is_borrowed(file + common.length);
    bool is_far =
        main_file[0] == '/' && common.length < folder_of(main_file).length && common.length <= 1;
    return is_far || path_is_managed(file + common.length) ||
           path_is_borrowed(file + common.length);
}

enum code_origin owners_origin_of(const struct owners *owners, const char *module, const char *file,
                                  const char *function)
{
    const struct module_row *row = module_row_of(owners, module);
    const struct module_row *first = owners->profile->sets[ROWS_MODULES].rows;
    enum code_origin origin =
        row && owners->of_module ? owners->of_module[row - first] : ORIGIN_OWN;
    if (file && is_python_source(file))
        origin = row && origin != origin_of_module(owners, row) ? origin
                                                                : origin_of_python(owners, file);
    else if (is_library_header(file) && origin == ORIGIN_OWN)
        origin = is_languages_header(file) ? ORIGIN_SYSTEM : ORIGIN_LIBRARY;
    else if (origin == ORIGIN_OWN && is_taken_in(owners, module, file, function))
        origin = ORIGIN_LIBRARY;
    const struct code_list_entry *entry = code_lists_match(&owners->lists, file);
    return entry ? origin_in_list(entry, origin) : origin;
}
