#include "cli/rows_export.h"

#include "cli/input.h"
#include "report/saved/saved.h"

#include <stdlib.h>

static int write_rows(struct output *output, const struct input *input)
{
    if (!output_is_not(output->path, input->path, "the profile"))
        return EXIT_USAGE;
    FILE *stream = output_open(output);
    if (!stream)
        return EXIT_FAILURE;
    return output_close(output, stream, saved_write(&input->profile, NULL, PACK_NEVER, stream));
}

int export_rows(struct output *output, const struct timeline_request *request)
{
    if (request->selection.rank != UNKNOWN || request->selection.thread != UNKNOWN ||
        request->times.from || request->times.to)
        return usage_error("--format rows gives the whole profile, and takes no --rank, --thread, "
                           "--from or --to");
    struct input input;
    int status = input_open(&input, request->profile) ? write_rows(output, &input) : EXIT_FAILURE;
    input_close(&input);
    return status;
}
