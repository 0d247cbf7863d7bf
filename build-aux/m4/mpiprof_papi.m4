# Finds PAPI, which is optional: the kernel's generic counters need no library.
AC_DEFUN([MPIPROF_PAPI],
  [AC_ARG_WITH([papi], [AS_HELP_STRING([--without-papi], [count only the kernel's generic events])],
     [], [with_papi=check])
   papi_summary="off (--without-papi)"
   AS_CASE([$with_papi], [no], [], [yes|check],
     [PKG_CHECK_MODULES([PAPI], [papi >= 5.5], [papi_summary=on],
        [papi_summary="off (PAPI was not found; on Debian, install libpapi-dev)"])],
     [AC_MSG_ERROR([--with-papi takes no folder. Add PAPI's lib/pkgconfig to PKG_CONFIG_PATH.])])
   AS_IF([test "$papi_summary" = on],
     [AC_DEFINE([HAVE_PAPI], [1], [Define if the PAPI plug-in is built.])],
     [test "$with_papi" = yes],
     [AC_MSG_ERROR([PAPI was not found. Install it (on Debian: libpapi-dev), or set PKG_CONFIG_PATH.])])
   AM_CONDITIONAL([HAVE_PAPI], [test "$papi_summary" = on])])
