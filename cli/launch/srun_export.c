#include "cli/launch/srun_export.h"

#include "cli/launch/launcher_line.h"
#include "common/base/settings.h"
#include "common/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where a keyword stands in a list; NULL if it does not. */
static const char *find_keyword(const char *list, const char *keyword)
{
    return text_find_word(list, ",", keyword, strlen(keyword), strncasecmp);
}

/* The user's own preloads are among what was not to be exported. */
static void write_our_variables(FILE *stream)
{
    const char *separator = "";
    for (int id = 0; id < SETTING_COUNT; id++)
        if (getenv(setting_table[id].variable)) {
            fprintf(stream, "%s%s", separator, setting_table[id].variable);
            separator = ",";
        }
    const char *preloads = getenv("LD_PRELOAD");
    char *copy = strdup(preloads ? preloads : ""), *rest = copy;
    separator = ",LD_PRELOAD=";
    for (const char *library; (library = strsep(&rest, " :")) != NULL;)
        if (text_starts_with(text_base_name(library), "libmpiprof") && !strchr(library, ',')) {
            fprintf(stream, "%s%s", separator, library);
            separator = ":";
        }
    free(copy);
}

/* srun reads no further than NONE, and a later entry overrides an earlier one. Returns a new word,
 * which starts with `lead`, or NULL if the list can stay. */
static char *extend(const char *lead, const char *list)
{
    if (!list[0] || find_keyword(list, "ALL"))
        return NULL;
    const char *none = find_keyword(list, "NONE");
    size_t kept = none ? excess_u64((size_t)(none - list), 1) : strlen(list), size;
    char *word = NULL;
    FILE *stream = open_memstream(&word, &size);
    if (!stream)
        return NULL;
    fputs(lead, stream);
    write_our_variables(stream);
    fprintf(stream, "%s%.*s", kept ? "," : "", (int)kept, list);
    return fclose(stream) == 0 ? word : NULL;
}

static void extend_option(char **option)
{
    static const char joined[] = "--export=";
    char *word = NULL;
    if (text_starts_with(*option, joined))
        word = extend(joined, *option + strlen(joined));
    else if (strcmp(*option, "--export") == 0 && option[1])
        word = extend("", *++option);
    if (word)
        *option = word;
}

void srun_export_profiler(char **command)
{
    /* `sbatch --export=NONE` sets the first for its script. */
    static const char *const variables[] = {"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"};
    for (size_t index = 0; index < COUNT_OF(variables); index++) {
        const char *list = getenv(variables[index]);
        char *extended = list ? extend("", list) : NULL;
        if (extended)
            setenv(variables[index], extended, true);
        free(extended);
    }
    if (strcmp(text_base_name(command[0]), "srun") == 0)
        launcher_line_visit_options(command, extend_option);
}
