/* What a path says about the code in it: whether it was installed, and whether it is one of the
 * libraries that many programs use. Only the text is read, so any machine gives the same answers.
 */
#ifndef MPIPROF_REPORT_ANALYSIS_OWNERS_FOLDERS_H
#define MPIPROF_REPORT_ANALYSIS_OWNERS_FOLDERS_H

#include <stdbool.h>
#include <stddef.h>

/* The start of a path, with its last slash. A length of 0 is no folder, and holds nothing. */
struct folder {
    const char *path;
    size_t length;
};

struct folder folder_of(const char *path);
struct folder folder_in_common(const char *a, const char *b);
bool folder_holds(struct folder folder, const char *path);

/* What comes before the last folder named as one of `words`, such as "lib lib64". */
struct folder folder_before(const char *path, const char *words);

/* Whether one of the folders on the way is so named, in any letter case. */
bool path_has_folder(const char *path, const char *words);

/* One such as /tmp or a home folder, whose files need have nothing to do with each other. */
bool folder_is_general(struct folder folder);

/* The system's, a package manager's, or one with a version as a module's has. */
bool prefix_is_installed(struct folder prefix);
bool prefix_is_build_tree(struct folder prefix);

/* Under the tree of conda, Spack or the like. It may be the end of a path. */
bool path_is_managed(const char *path);

/* Under a project's folder for others' code, or in the source tree of a well-known library. */
bool path_is_borrowed(const char *path);

/* Takes the name of a file or folder: "libpetsc_real.so.3", "hdf5-1.14" or "numpy". */
bool is_well_known_library(const char *name);

#endif
