#include "report/annotate/sources.h"

#include "common/base/system_library.h"
#include "common/base/text.h"
#include "report/annotate/paths.h"
#include "report/base/same_file.h"
#include "report/symbols/checksums.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static enum source_state state_of(const struct annotated_file *file, const struct source_text *text)
{
    bool checked = false, changed = false, newer = false;
    for (size_t index = 0; index < file->checksum_count; index++) {
        const struct source_file_row *saved = file->checksums[index];
        checked |= saved->checksum != UNKNOWN;
        changed |= saved->checksum != UNKNOWN && saved->checksum != text->checksum;
        newer |= saved->newer == 1;
    }
    if (changed || (uint64_t)file->lines[file->line_count - 1]->number > text->line_count)
        return SOURCE_CHANGED;
    if (!checked)
        return SOURCE_UNCHECKED;
    return newer ? SOURCE_NEWER : SOURCE_CURRENT;
}

static bool is_unchanged(const struct annotated_file *file, const struct source_text *text)
{
    enum source_state state = state_of(file, text);
    return state == SOURCE_CURRENT || state == SOURCE_NEWER;
}

static void choose(struct annotated_file *file, const char *path, struct arena *arena)
{
    file->chosen = true;
    file->read_from = path;
    file->problem = source_text_read(&file->text, path, arena);
    file->state = file->problem ? SOURCE_MISSING : state_of(file, &file->text);
}

void sources_choose_all(struct annotation *annotation)
{
    for (size_t index = 0; index < annotation->file_count; index++) {
        struct annotated_file *file = annotation->files[index];
        if (!is_library_header(file->path))
            choose(file, file->path, &annotation->arena);
    }
}

static bool choose_by_path_end(struct annotation *annotation, const char *given)
{
    const char *end = path_tidied(given, &annotation->arena);
    bool any = false;
    for (size_t index = 0; end && index < annotation->file_count; index++) {
        struct annotated_file *file = annotation->files[index];
        if (path_ends_in(file->path, end)) {
            choose(file, file->path, &annotation->arena);
            any = file->named = true;
        }
    }
    return any;
}

/* A file that only shares its name with one that is still in place is another file. */
static bool may_be_copy(const struct annotated_file *file, const char *path)
{
    struct arena scratch = {0};
    struct source_text text;
    bool may_be = !source_text_read(&text, path, &scratch) &&
                  (are_one_file(path, file->path) || is_unchanged(file, &text) ||
                   access(file->path, R_OK) != 0);
    arena_release(&scratch);
    return may_be;
}

/* Tries ever shorter ends of the file's path under the folder, and then the file's own place. */
static const char *find_under(const char *folder, const struct annotated_file *file,
                              struct arena *arena)
{
    char path[PATH_MAX], resolved[PATH_MAX];
    for (const char *end = file->path; end; end = strchr(end + 1, '/')) {
        path[0] = '\0';
        if (text_append(path, sizeof path, "%s/%s", folder, end + (*end == '/')) &&
            may_be_copy(file, path))
            return are_one_file(path, file->path) ? file->path : arena_copy_text(arena, path);
    }
    bool is_inside = realpath(folder, resolved) && text_append(resolved, sizeof resolved, "/") &&
                     text_starts_with(file->path, resolved);
    return is_inside ? file->path : NULL;
}

static bool choose_under(struct annotation *annotation, const char *folder)
{
    bool any = false;
    for (size_t index = 0; index < annotation->file_count; index++) {
        struct annotated_file *file = annotation->files[index];
        const char *path = find_under(folder, file, &annotation->arena);
        if (path && !file->named && (!file->chosen || file->state != SOURCE_CURRENT))
            choose(file, path, &annotation->arena);
        any |= path != NULL;
    }
    return any;
}

/* The file itself is best, then a copy with its text, then one whose path ends most like it. */
static size_t likeness(const struct annotated_file *file, const char *path,
                       const struct source_text *text)
{
    if (are_one_file(path, file->path))
        return SIZE_MAX;
    return path_common_end(path, file->path) + (is_unchanged(file, text) ? PATH_MAX : 0);
}

static bool choose_file(struct annotation *annotation, const char *given, char *problem,
                        size_t size)
{
    struct source_text text = {0};
    char path[PATH_MAX];
    const char *cause =
        realpath(given, path) ? source_text_read(&text, path, &annotation->arena) : strerror(errno);
    if (cause) {
        text_append(problem, size, "it cannot be read (%s)", cause);
        return false;
    }
    struct annotated_file *best = NULL, *rival = NULL;
    size_t most = 0;
    for (size_t index = 0; index < annotation->file_count; index++) {
        size_t score = likeness(annotation->files[index], path, &text);
        if (score == most && best)
            rival = annotation->files[index];
        if (score > most) {
            most = score;
            best = annotation->files[index];
            rival = NULL;
        }
    }
    if (!best || rival) {
        if (best)
            text_append(problem, size, "it may be a copy of %s or of %s; name one of those",
                        best->path, rival->path);
        return false;
    }
    choose(best, most == SIZE_MAX ? best->path : given, &annotation->arena);
    return best->named = true;
}

bool sources_choose(struct annotation *annotation, const char *given, char *problem, size_t size)
{
    struct stat status;
    problem[0] = '\0';
    bool exists = stat(given, &status) == 0, chosen;
    if (!exists)
        chosen = choose_by_path_end(annotation, given);
    else if (S_ISDIR(status.st_mode))
        chosen = choose_under(annotation, given);
    else
        chosen = choose_file(annotation, given, problem, size);
    if (!chosen && !problem[0])
        text_copy(problem, size,
                  exists ? "the profile has no figures for any line in it"
                         : "it is missing, and the profile names no such file");
    return chosen;
}

/* A script is its own module, and is checked as a source. */
static bool holds_chosen_file(const struct annotation *annotation, const char *module)
{
    for (size_t index = 0; index < annotation->file_count; index++) {
        const struct annotated_file *file = annotation->files[index];
        for (size_t row = 0; file->chosen && row < file->checksum_count; row++)
            if (file->checksums[row]->module == module && file->checksums[row]->file != module)
                return true;
    }
    return false;
}

void sources_check_modules(struct annotation *annotation)
{
    const struct profile *profile = analysis_of_job(annotation->analysis)->profile;
    struct stale_module *stale =
        arena_array(&annotation->arena, profile->sets[ROWS_MODULES].count, sizeof *stale);
    annotation->stale_modules = stale;
    FOR_EACH_ROW (module_row, module, profile, ROWS_MODULES) {
        const char *problem = holds_chosen_file(annotation, module->module)
                                  ? checksums_check_module(profile, module)
                                  : NULL;
        if (stale && problem)
            stale[annotation->stale_module_count++] = (struct stale_module){module->path, problem};
    }
}
