#include "cli/launch/preload.h"

#include "cli/cache_folder.h"
#include "cli/launch/launcher_line.h"
#include "common/base/message.h"
#include "common/base/plugin.h"
#include "common/base/run_log.h"
#include "common/base/settings.h"
#include "common/base/text.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY "libmpiprof.so"
#define HEAP_LIBRARY "libmpiprof-heap.so"
#define SEPARATORS " :"
/* The loader also expands $LIB and the like. It has no way to quote any of these. */
#define SPECIAL_CHARACTERS SEPARATORS "$"

/* Replaces the library's path by one through a link in the user's cache folder, which a cluster's
 * hosts usually share. The link is to the folder, as the library finds its parts beside itself. */
static bool reach_through_link(char library[PATH_MAX])
{
    char folder[PATH_MAX], link[PATH_MAX];
    text_copy(folder, (size_t)(text_base_name(library) - library), library);
    if (!cache_folder_find(link) || strpbrk(link, SPECIAL_CHARACTERS) || !cache_folder_make(link))
        return false;
    text_append(link, sizeof link, "/");
    for (const char *next = folder; *next; next++)
        text_append(link, sizeof link, strchr(SPECIAL_CHARACTERS "/%", *next) ? "%%%02x" : "%c",
                    *next);
    if ((symlink(folder, link) != 0 && errno != EEXIST) ||
        !text_append(link, sizeof link, "/" LIBRARY) || access(link, R_OK) != 0)
        return false;
    text_copy(library, PATH_MAX, link);
    return true;
}

static bool prepend(const char *library)
{
    const char *others = getenv("LD_PRELOAD");
    if (!others || !others[0])
        return setenv("LD_PRELOAD", library, true) == 0;
    if (text_find_word(others, SEPARATORS, library, strlen(library), strncmp))
        return true;
    char *list;
    if (asprintf(&list, "%s:%s", library, others) < 0)
        return false;
    bool set = setenv("LD_PRELOAD", list, true) == 0;
    free(list);
    return set;
}

/* It lies beside the main library, and must come before any allocator in the list. */
static bool prepend_heap_library(const char *main_library)
{
    char library[PATH_MAX] = "";
    text_append(library, sizeof library, "%.*s" HEAP_LIBRARY,
                (int)(text_base_name(main_library) - main_library), main_library);
    return prepend(library);
}

/* AddressSanitizer ends a program in which it is not the first library. Our library's default
 * options prevent that, but a program may hide them with its own. */
static void allow_before_sanitizer(void)
{
    const char *own = getenv("ASAN_OPTIONS");
    char *options;
    if ((own && strstr(own, "verify_asan_link_order")) ||
        asprintf(&options, "verify_asan_link_order=0:intercept_tls_get_addr=0%s%s", own ? ":" : "",
                 own ? own : "") < 0)
        return;
    setenv("ASAN_OPTIONS", options, true);
    free(options);
}

static bool set_preload(void)
{
    char beside_core[PATH_MAX], folder[PATH_MAX], library[PATH_MAX] = "";
    if (!plugin_path(".", beside_core, sizeof beside_core) || !realpath(beside_core, folder) ||
        !text_append(library, sizeof library, "%s/" LIBRARY, folder) || access(library, R_OK) != 0)
        message_for_job("cannot read %s (%s), so the command runs unprofiled. Install mpiprof "
                        "again.",
                        library[0] ? library : LIBRARY, strerror(errno));
    else if (strpbrk(library, SPECIAL_CHARACTERS) && !reach_through_link(library))
        message_for_job("LD_PRELOAD cannot hold the space, colon or $ in %s, and no link to it "
                        "could be made, so the command runs unprofiled. Set XDG_CACHE_HOME to a "
                        "writable folder whose path has none of those.",
                        library);
    else if ((setting_is(SETTING_MEMORY, "on") && !prepend_heap_library(library)) ||
             !prepend(library))
        message_for_job("cannot set LD_PRELOAD (%s), so the command runs unprofiled.",
                        strerror(errno));
    else
        return true;
    return false;
}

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
    for (const char *library; (library = strsep(&rest, SEPARATORS)) != NULL;)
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

/* An srun may be told to export no variables, or only some. This adds our libraries and settings,
 * and nothing else, to the lists in the environment and on its line. */
static void export_through_srun(char **command)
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
        launcher_line_visit(command, extend_option, NULL);
}

void preload_profiler(char **command)
{
    if (set_preload())
        allow_before_sanitizer();
    else
        run_log_note(RUN_ANSWERED);
    export_through_srun(command);
}
