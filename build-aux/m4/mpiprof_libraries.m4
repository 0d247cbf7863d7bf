# MPIPROF_REQUIRE(VARIABLE, PKG-CONFIG-MODULE, DEBIAN-PACKAGE)
AC_DEFUN([MPIPROF_REQUIRE],
  [PKG_CHECK_MODULES([$1], [$2], [],
    [AC_MSG_ERROR([$2 was not found. Install it (on Debian: $3), or set PKG_CONFIG_PATH.])])])

# Sets DEMANGLER_LIBS to GNU libiberty, whose header distributions keep in either of two places.
AC_DEFUN([MPIPROF_DEMANGLER],
  [AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [demangle_header=yes; break])
   AC_CHECK_LIB([iberty], [cplus_demangle], [DEMANGLER_LIBS=-liberty])
   AS_IF([test -z "$demangle_header" || test -z "$DEMANGLER_LIBS"],
     [AC_MSG_ERROR([libiberty was not found. Install it (on Debian: libiberty-dev).])])
   AC_SUBST([DEMANGLER_LIBS])])
