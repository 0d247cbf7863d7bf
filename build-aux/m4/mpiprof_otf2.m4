# Finds libotf2, which is optional: only `mpiprof report --format otf2` needs it.
AC_DEFUN([MPIPROF_OTF2],
  [AC_ARG_WITH([otf2], [AS_HELP_STRING([--without-otf2], [leave out the export of traces as OTF2])],
     [], [with_otf2=check])
   otf2_summary="off (--without-otf2)"
   AS_CASE([$with_otf2], [no], [], [yes|check],
     [PKG_CHECK_MODULES([OTF2], [otf2 >= 3.0], [otf2_summary=on],
        [otf2_summary="off (OTF2 3.0 or later was not found; on Debian, install libotf2-trace-dev)"])],
     [AC_MSG_ERROR([--with-otf2 takes no folder. Add OTF2's lib/pkgconfig to PKG_CONFIG_PATH.])])
   AS_IF([test "$otf2_summary" = on],
     [AC_DEFINE([HAVE_OTF2], [1], [Define if the OTF2 plug-in is built.])],
     [test "$with_otf2" = yes],
     [AC_MSG_ERROR([OTF2 3.0 or later was not found. Install it (on Debian: libotf2-trace-dev), or set PKG_CONFIG_PATH.])])
   AM_CONDITIONAL([HAVE_OTF2], [test "$otf2_summary" = on])])
