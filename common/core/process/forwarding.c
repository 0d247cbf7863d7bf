#include "common/core/process/forwarding.h"

#include "common/base/launcher.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/base/unwrapped.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USERS_LIST "mca_base_env_list"
#define PARAMETER(name) "OMPI_MCA_" name

static void extend(const char *variable, const char *if_unset, const char *separator,
                   const char *names)
{
    const char *value = getenv(variable), *before = value ? value : if_unset;
    char *list;
    if (strstr(before, "MPIPROF_") ||
        asprintf(&list, "%s%s%s", names, before[0] ? separator : "", before) < 0)
        return;
    setenv(variable, list, true);
    free(list);
}

/* The records are a parameter file's lines, or the words of a command line. */
static bool has_own_list(const char *path, char end)
{
    FILE *stream = fopen(path, "re");
    char *record = NULL;
    bool found = false;
    for (size_t room = 0; stream && !found && getdelim(&record, &room, end, stream) > 0;) {
        const char *text = record + strspn(record, " \t");
        found = text[0] != '#' && strstr(text, USERS_LIST);
        if (end == '\n')
            found |= text_starts_with(text, "-x") || text_starts_with(text, "--x");
        else if (text[0] == '-')
            text += strspn(text, "-");
        if (end == '\0')
            found |=
                text_has_word("tune am mca_param_files mca_base_param_files", text, strlen(text));
    }
    free(record);
    if (stream)
        fclose(stream);
    return found;
}

static bool file_has_own_list(const char *folder, const char *name)
{
    char path[PATH_MAX] = "";
    return folder && text_append(path, sizeof path, "%s/%s", folder, name) &&
           has_own_list(path, '\n');
}

/* Open MPI 4 ends the job if two kinds of list are given, and one of a kind replaces another. */
static bool may_have_own_list(void)
{
    char program[PATH_MAX] = "";
    return getenv(PARAMETER("mca_param_files")) || getenv(PARAMETER("mca_base_param_files")) ||
           getenv(PARAMETER("mca_base_param_file_prefix")) ||
           getenv(PARAMETER("mca_base_envar_file_prefix")) ||
           has_own_list("/proc/self/cmdline", '\0') ||
           file_has_own_list(getenv("HOME"), ".openmpi/mca-params.conf") ||
           file_has_own_list("/etc", "openmpi/openmpi-mca-params.conf") ||
           file_has_own_list(getenv("OPAL_SYSCONFDIR"), "openmpi-mca-params.conf") ||
           !realpath("/proc/self/exe", program) ||
           file_has_own_list(dirname(program), "../etc/openmpi-mca-params.conf");
}

/* It takes no patterns, and complains of a name that is not set. */
static void ask_open_mpi_4(void)
{
    const char *chosen = getenv(PARAMETER(USERS_LIST "_delimiter"));
    bool extends_users = getenv(PARAMETER(USERS_LIST));
    const char *separator = extends_users && chosen ? chosen : ";";
    char names[PATH_MAX] = "LD_PRELOAD";
    for (int id = 0; id < SETTING_COUNT; id++)
        if (getenv(setting_table[id].variable))
            text_append(names, sizeof names, "%s%s", separator, setting_table[id].variable);
    /* The second is where it keeps the -x lines of a file. Unlike the first, it goes with -x. */
    if (extends_users)
        extend(PARAMETER(USERS_LIST), "", separator, names);
    else if (!may_have_own_list())
        extend(PARAMETER(USERS_LIST "_internal"), "", separator, names);
}

void forwarding_arrange(void)
{
    if (!launcher_is_called(program_invocation_short_name) || !getenv("LD_PRELOAD") ||
        !(getenv(setting_table[SETTING_RUN_STARTED].variable) || settings_are_for_log()))
        return;
    if (libc_dlsym(RTLD_DEFAULT, "orte_init"))
        ask_open_mpi_4();
    else if (libc_dlsym(RTLD_DEFAULT, "prte_init"))
        extend("PMIX_MCA_pmdl_ompi_include_envars", "OMPI_*,OPAL_*", ",", "LD_PRELOAD,MPIPROF_*");
}
