/* Any bytes as a source file. Saved again with other line ends and indents, it reads alike. */
#include "report/base/source_text.h"
#include "tests/fuzz/fuzzer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *read_bytes(struct source_text *text, const void *bytes, size_t size,
                              struct arena *arena)
{
    char path[32];
    int file = memfd_create("source", 0);
    if (write(file, bytes, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const char *problem = source_text_read(text, path, arena);
    close(file);
    return problem;
}

static void save_again(const struct source_text *text, struct arena *arena)
{
    char *bytes;
    size_t size;
    FILE *stream = open_memstream(&bytes, &size);
    for (size_t index = 0; index < text->line_count; index++)
        fprintf(stream, "\t%s\r\n", text->lines[index]);
    fclose(stream);

    struct source_text again;
    if (read_bytes(&again, bytes, size, arena))
        abort();
    assert(again.line_count == text->line_count && again.checksum == text->checksum);
    for (size_t index = 0; index < text->line_count; index++)
        assert(strcmp(again.lines[index] + 1, text->lines[index]) == 0);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct source_text text;
    bool is_refused = read_bytes(&text, data, size, &arena) != NULL;
    assert(is_refused == (memchr(data, 0, size) != NULL));
    if (!is_refused)
        save_again(&text, &arena);
    arena_release(&arena);
    return 0;
}
