/* Any bytes as a Fortran source file, in free and in fixed form, searched for each line's call. */
#include "report/symbols/fortran_calls.h"
#include "tests/fuzz/fuzzer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void search(const char *path, const char *options)
{
    struct arena arena = {0};
    struct timespec far_future = {.tv_sec = INT64_MAX};
    struct fortran_file file =
        fortran_classify(fortran_source_read(path, options, far_future, &arena), &arena);
    for (size_t index = 0; index < file.source.count; index++) {
        assert(statement_at(&file.source, file.source.statements[index].first_line));
        struct fortran_call call = {&file, "MPI_Barrier", NO_STATEMENT, index,
                                    procedure_body(&file, index)};
        runs_straight(&file, call.body);
        size_t caller = keeps_its_line(&call) ? index : only_caller(&call, call.body);
        assert(caller == NO_STATEMENT || caller < file.source.count);
    }
    arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    int file = memfd_create("source", 0);
    if (write(file, data, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    search(path, "");
    search(path, "-ffixed-form");
    close(file);
    return 0;
}
