#include "report/base/columns.h"

#include "common/base/text.h"

#include <string.h>

const struct column *column_offset_for(const struct schema *schema, const struct column *module)
{
    const char *underscore = strrchr(module->name, '_');
    const char *last_word = underscore ? underscore + 1 : module->name;
    if (strcmp(last_word, "module") != 0)
        return NULL;
    char name[128] = "";
    text_append(name, sizeof name, "%.*soffset", (int)(last_word - module->name), module->name);
    return column_find(schema, name);
}
