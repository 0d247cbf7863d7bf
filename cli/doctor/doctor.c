/* mpiprof doctor: says what will work here, and how to mend what will not. */
#include "cli/commands.h"
#include "cli/doctor/machine.h"
#include "cli/doctor/program.h"
#include "cli/doctor/verdict.h"
#include "cli/usage.h"
#include "config.h"
#include "report/render/page.h"

#include <stdlib.h>

int command_doctor(int argc, char **argv)
{
    const struct usage usage = {
        "Usage: mpiprof doctor [PROGRAM...]\n\n"
        "Says what will work on this machine, and how to mend what will not. For each PROGRAM,\n"
        "which is not run, says which MPI and OpenMP runtime it uses and whether it has debug\n"
        "information. The status is 1 if there is a fault.",
        .examples = "  mpiprof doctor ./app\n"
                    "  srun -n 1 mpiprof doctor",
    };
    struct operands operands = usage_read_options(&usage, argc, argv);
    puts(PACKAGE_STRING " on this machine");
    check_machine();
    for (char **program = operands.words; *program; program++) {
        putchar('\n');
        page_paragraph(&(struct page){.stream = stdout}, "", "%s", *program);
        check_program(*program);
    }
    return usage_finish_printing() == EXIT_SUCCESS && !verdict_found_fault() ? EXIT_SUCCESS
                                                                             : EXIT_FAILURE;
}
