/* Shortens a demangled name. */
#ifndef MPIPROF_REPORT_BASE_TEMPLATE_ARGUMENTS_H
#define MPIPROF_REPORT_BASE_TEMPLATE_ARGUMENTS_H

/* "grid<double, 3>::swap<int>" becomes "grid<>::swap<>". */
void empty_template_arguments(char *name);

#endif
