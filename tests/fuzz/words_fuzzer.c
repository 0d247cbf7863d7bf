/* Any text as each setting's value, as a launcher's command line and as a function's linked name.
 */
#include "cli/launch/launcher_line.h"
#include "common/base/settings.h"
#include "report/base/template_arguments.h"
#include "report/symbols/demangle.h"
#include "tests/fuzz/fuzzer.h"

#include <stdlib.h>
#include <string.h>

/* A value's plain form is valid too. */
static void parse_settings(const char *typed)
{
    char value[SETTING_VALUE_BYTES], again[SETTING_VALUE_BYTES], problem[SETTING_PROBLEM_BYTES];
    for (int id = 0; id < SETTING_COUNT; id++)
        if (setting_parse(id, typed, value, problem) ? !setting_parse(id, value, again, problem)
                                                     : !problem[0])
            abort();
}

static void visit(const char *program)
{
    assert(program);
}

static void read_launcher_line(char *line)
{
    char *command[16] = {0};
    for (size_t count = 0; line && count < COUNT_OF(command) - 1; count++)
        command[count] = strsep(&line, " ");
    launcher_line_visit(command, NULL, visit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    parse_settings(text);
    char *name = demangle(text);
    is_outlined_name(text);
    empty_template_arguments(name);
    free(name);
    read_launcher_line(text);
    free(text);
    return 0;
}
