/* Finds the definitions that the front library's own symbols hide, and those that hide them. */
#ifndef MPIPROF_FRONT_LOOKUP_H
#define MPIPROF_FRONT_LOOKUP_H

#include <stdbool.h>

/* The next definition of a symbol after ours, or else the one in `library`, a handle or NULL. */
void *lookup_next(const char *name, void *library);

/* The same, and failing that a definition in any library, even one loaded privately. Slow. */
void *lookup_anywhere(const char *name);

/* A lasting handle of the library that holds an address; NULL if there is none. */
void *lookup_library_of(const void *address);

/* The file name of the library that holds an address. */
const char *lookup_file_of(const void *address);

/* A definition that the program reaches in place of ours; NULL if there is none. */
void *lookup_earlier(const char *name);

/* Our stub for an MPI function of this name; NULL if there is none. */
void *lookup_stub(const char *name);

/* Whether an address is in the program itself, and not in a library. */
bool lookup_is_in_program(const void *address);

#endif
