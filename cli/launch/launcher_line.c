#include "cli/launch/launcher_line.h"

#include "common/base/text.h"

#include <string.h>

enum { MOST_VALUES = 2, UNKNOWN_OPTION = -1 };

/* Options that change the folder or the search path are unknown on purpose. */
struct launcher {
    const char *names;
    const char *options_by_values[MOST_VALUES + 1];
};

static const struct launcher launchers[] = {
    {"mpirun mpiexec orterun prterun",
     {"oversubscribe allow-run-as-root report-bindings tag-output timestamp-output display-map "
      "use-hwthread-cpus q quiet v verbose l prepend-rank genvall envall",
      "n np c N H host hosts hostfile machinefile f ppn npernode x map-by rank-by bind-to rankfile "
      "timeout launcher",
      "mca gmca prtemca"}},
    {"srun",
     {"l label u unbuffered exclusive overlap exact O overcommit v verbose Q quiet",
      "n ntasks N nodes c cpus-per-task ntasks-per-node p partition t time A account J job-name "
      "w nodelist m distribution mpi cpu-bind mem gres o output e error export",
      ""}},
};

/* Distributions add suffixes, as in mpirun.mpich. */
static const struct launcher *find_launcher(const char *program)
{
    const char *name = text_base_name(program);
    for (size_t index = 0; index < COUNT_OF(launchers); index++)
        if (text_has_word(launchers[index].names, name, strcspn(name, ".")))
            return &launchers[index];
    return NULL;
}

/* How many of the following words belong to the option. */
static int count_values(const struct launcher *launcher, const char *option)
{
    const char *name = option + strspn(option, "-");
    size_t length = strcspn(name, "=0123456789");
    for (int values = 0; values <= MOST_VALUES; values++)
        if (text_has_word(launcher->options_by_values[values], name, length))
            return name[length] ? (values == 1 ? 0 : UNKNOWN_OPTION) : values;
    return UNKNOWN_OPTION;
}

void launcher_line_visit(char **command, void (*visit_option)(char **option),
                         void (*visit_program)(const char *program))
{
    const struct launcher *launcher = find_launcher(command[0]);
    for (char **word = command; launcher && *word;) {
        for (word++; *word && (*word)[0] == '-' && strcmp(*word, "--") != 0;) {
            int values = count_values(launcher, *word);
            if (values == UNKNOWN_OPTION)
                visit_program = NULL;
            if (visit_option)
                visit_option(word);
            for (word++; values > 0 && *word; values--)
                word++;
        }
        word += *word && strcmp(*word, "--") == 0;
        if (*word && visit_program)
            visit_program(*word);
        while (*word && strcmp(*word, ":") != 0)
            word++;
    }
}
