# Sets PACKED_RELOCATIONS to the linker's flag for those, if it and glibc have them. The usual form
# takes 24 bytes for each pointer in a table, and every process reads it all.
AC_DEFUN([MPIPROF_PACKED_RELOCATIONS], [
AC_MSG_CHECKING([for packed relocations])
PACKED_RELOCATIONS=-Wl,-z,pack-relative-relocs
mpiprof_saved_ldflags=$LDFLAGS
LDFLAGS="$LDFLAGS -Wl,--fatal-warnings $PACKED_RELOCATIONS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <features.h>
#if !__GLIBC_PREREQ(2, 36)
#error the loader does not know them
#endif]])], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); PACKED_RELOCATIONS=])
LDFLAGS=$mpiprof_saved_ldflags
AC_SUBST([PACKED_RELOCATIONS])
])
