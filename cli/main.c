/* The mpiprof command: finds the subcommand. */
#include "cli/commands.h"
#include "cli/usage.h"
#include "common/base/text.h"
#include "config.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"run", command_run, "Run a command, and profile the MPI and OpenMP programs in it"},
    {"report", command_report, "Show a saved profile as text, HTML or JSON, or export it"},
    {"annotate", command_annotate, "Show source files with the figures of each line"},
    {"diff", command_diff, "Show what changed between two profiles"},
    {"scaling", command_scaling, "Show how runs on more ranks or threads speed up"},
    {"merge", command_merge, "Write the sum of several profiles"},
    {"list", command_list, "Rank the profiles in a folder by the core-hours that they lost"},
    {"status", command_status, "Show where a running job's ranks are, and who waits for whom"},
    {"control", command_control, "Start, stop, reset or dump the profile of a running job"},
    {"recover", command_recover, "Write the report of a job that died, or is still running"},
    {"clean", command_clean, "Remove the state files that dead jobs left"},
    {"doctor", command_doctor, "Say what will work on this machine, or for a program"},
};

static int print_help(void)
{
    puts("Usage: mpiprof COMMAND [ARGUMENT...]\n"
         "       mpiprof --help | --version\n\n"
         "Shows where an MPI or OpenMP job's time goes, with no recompiling.\n\n"
         "Commands, each with its own --help:");
    for (size_t index = 0; index < COUNT_OF(commands); index++)
        printf("  %-8s %s\n", commands[index].name, commands[index].summary);
    puts("\nExamples:\n"
         "  mpiprof run -o before -- mpirun -np 4 ./app\n"
         "  mpiprof report before.json --format html --annotate -o before.html\n"
         "  mpiprof diff before.json after.json");
    return usage_finish_printing();
}

int main(int argc, char **argv)
{
    settings_ignore_log();
    /* `mpiprof help run` is `mpiprof run --help`. */
    if (argc > 2 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    const char *word = argc > 1 ? argv[1] : "";
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        return print_help();
    if (strcmp(word, "--version") == 0) {
        puts(PACKAGE_STRING);
        return usage_finish_printing();
    }
    char names[256] = "";
    for (size_t index = 0; index < COUNT_OF(commands); index++) {
        if (strcmp(word, commands[index].name) == 0) {
            usage_set_command(word);
            return commands[index].run(argc - 1, argv + 1);
        }
        text_append(names, sizeof names, "%s%s", index ? ", " : "", commands[index].name);
    }
    if (argc < 2)
        return usage_error("give a command (%s)", names);
    return usage_error("\"%s\" is not a command (valid commands: %s)", word, names);
}
