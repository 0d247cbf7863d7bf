#include "report/symbols/checksums.h"

#include "common/base/hash.h"
#include "common/base/system_library.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/coverage/rows.h"
#include "report/base/source_text.h"
#include "report/symbols/elf_files.h"

#include <string.h>
#include <unistd.h>

static void want(struct profile *wanted, const struct profile *profile, const char *file,
                 const char *module)
{
    struct source_file_row row = {file, module, UNKNOWN, UNKNOWN};
    if (file && module && !is_library_header(file) &&
        !profile_find(profile, ROWS_SOURCE_FILES, &row))
        profile_add(wanted, ROWS_SOURCE_FILES, &row);
}

static int64_t checksum_of_code(const struct elf_files *files)
{
    size_t bytes = 0;
    const char *image = files->code.elf ? elf_rawfile(files->code.elf, &bytes) : NULL;
    return image ? checksum_of_hash(hash_bytes(image, bytes)) : UNKNOWN;
}

static void add_checksum(struct source_file_row *row, struct timespec built)
{
    struct arena arena = {0};
    struct source_text text;
    if (!source_text_read(&text, row->file, &arena)) {
        row->checksum = text.checksum;
        if (built.tv_sec)
            row->newer = text.written.tv_sec != built.tv_sec ? text.written.tv_sec > built.tv_sec
                                                             : text.written.tv_nsec > built.tv_nsec;
    }
    arena_release(&arena);
}

static void add_module_files(struct profile *profile, const struct profile *wanted,
                             const struct module_row *module)
{
    struct elf_files files = {0};
    bool is_open = false;
    FOR_EACH_ROW (source_file_row, source, wanted, ROWS_SOURCE_FILES) {
        if (strcmp(source->module, module->module) != 0)
            continue;
        if (!is_open)
            elf_files_open(&files, module);
        is_open = true;
        struct source_file_row row = *source;
        add_checksum(&row, elf_files_built(&files));
        profile_add(profile, ROWS_SOURCE_FILES, &row);
    }
    if (is_open && !module_has_build_id(module->module))
        profile_add(profile, ROWS_SOURCE_FILES,
                    &(struct source_file_row){module->path, module->module,
                                              checksum_of_code(&files), UNKNOWN});
    elf_files_close(&files);
}

void checksums_add(struct profile *profile)
{
    struct profile wanted;
    profile_init(&wanted);
    FOR_EACH_ROW (location_row, location, profile, ROWS_LOCATIONS)
        want(&wanted, profile, location->file, location->module);
    FOR_EACH_ROW (frame_row, frame, profile, ROWS_FRAMES)
        want(&wanted, profile, frame->file, frame->module);
    FOR_EACH_ROW (counted_line_row, line, profile, ROWS_COUNTED_LINES)
        want(&wanted, profile, line->file, line->module);
    profile_normalize(&wanted);
    FOR_EACH_ROW (module_row, module, profile, ROWS_MODULES)
        add_module_files(profile, &wanted, module);
    profile_release(&wanted);
    profile_normalize(profile);
}

const char *checksums_check_module(const struct profile *profile, const struct module_row *module)
{
    if (access(module->path, R_OK) != 0)
        return "is missing";
    const struct source_file_row *own =
        profile_find(profile, ROWS_SOURCE_FILES,
                     &(struct source_file_row){.file = module->path, .module = module->module});
    struct elf_files files;
    elf_files_open(&files, module);
    bool is_same = files.code.elf &&
                   (!own || own->checksum == UNKNOWN || own->checksum == checksum_of_code(&files));
    elf_files_close(&files);
    return is_same ? NULL : "has changed since the run";
}
