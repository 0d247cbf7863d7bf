#include "cli/annotated_sources.h"

#include "cli/output.h"
#include "common/base/message.h"
#include "report/annotate/sources.h"

#include <stdlib.h>

static bool choose_sources(struct annotation *annotation, char **sources, const char *profile_path)
{
    if (annotation->file_count == 0) {
        message_print("cannot annotate %s: it has no figures for any source line. Build the "
                      "program with -g, and keep the binary until the job has ended.",
                      profile_path);
        return false;
    }
    if (!*sources)
        sources_choose_all(annotation);
    for (char problem[1024]; *sources; sources++)
        if (!sources_choose(annotation, *sources, problem, sizeof problem)) {
            message_print("cannot annotate %s: %s. With no SOURCE, every file is shown.", *sources,
                          problem);
            return false;
        }
    sources_check_modules(annotation);
    return true;
}

int annotated_sources_read(struct annotation *annotation, const struct input *input, char **sources,
                           const char *output_path)
{
    bool chosen = annotation_build(annotation, input->analysis) &&
                  choose_sources(annotation, sources, input->path);
    if (annotation->arena.out_of_memory)
        message_print("cannot annotate %s: it does not fit in memory.", input->path);
    if (annotation->arena.out_of_memory || !chosen)
        return EXIT_FAILURE;
    for (size_t index = 0; index < annotation->file_count; index++) {
        const struct annotated_file *file = annotation->files[index];
        if (!output_is_not(output_path, file->path, "a source file") ||
            (file->chosen && !output_is_not(output_path, file->read_from, "a source file")))
            return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}
