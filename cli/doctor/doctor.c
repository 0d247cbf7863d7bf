/* mpiprof doctor: says what will work here, and how to mend what will not. */
#include "cli/commands.h"
#include "cli/doctor/checks.h"
#include "cli/usage.h"
#include "config.h"
#include "report/render/page.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>

static bool found_fault;

void diagnose(enum verdict verdict, const char *topic, const char *format, ...)
{
    static const char *const words[] = {
        [VERDICT_OK] = "ok", [VERDICT_LIMIT] = "limit", [VERDICT_FAULT] = "FAULT"};
    char lead[32], text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(lead, sizeof lead, "%-7s%-14s", words[verdict], topic);
    page_paragraph(&(struct page){.stream = stdout}, lead, "%s", text);
    found_fault |= verdict == VERDICT_FAULT;
}

static int print_help(void)
{
    puts("Usage: mpiprof doctor [PROGRAM...]\n\n"
         "Says what will work on this machine, and how to mend what will not. For each PROGRAM,\n"
         "which is not run, says which MPI and OpenMP runtime it uses and whether it has debug\n"
         "information. The status is 1 if there is a fault.\n\n"
         "Examples:\n"
         "  mpiprof doctor ./app\n"
         "  srun -n 1 mpiprof doctor");
    return usage_finish_printing();
}

int command_doctor(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int letter = getopt_long(argc, argv, ":h", options, NULL);
    if (letter != -1)
        return letter == 'h' ? print_help() : usage_bad_option("doctor", letter, argv);
    puts(PACKAGE_STRING " on this machine");
    check_machine();
    for (char **program = argv + optind; *program; program++) {
        putchar('\n');
        page_paragraph(&(struct page){.stream = stdout}, "", "%s", *program);
        check_program(*program);
    }
    return usage_finish_printing() == EXIT_SUCCESS && !found_fault ? EXIT_SUCCESS : EXIT_FAILURE;
}
