# Only the user API's module is Fortran, and nothing links to it. AC_PROG_FC would set libtool up
# for the language too.
AC_DEFUN([MPIPROF_FORTRAN], [
AC_ARG_VAR([FC], [the Fortran compiler that builds mpiprof.mod, or "no"])
AC_CHECK_PROGS([FC], [gfortran ifx flang-new nvfortran], [no])
AS_IF([test "$FC" = no], [fortran_summary="source only (no Fortran compiler)"],
      [echo end >conftest.f90 && $FC -c conftest.f90 >&AS_MESSAGE_LOG_FD 2>&1],
      [fortran_summary="on ($FC)"],
      [fortran_summary="source only ($FC does not work)"; FC=no])
rm -f conftest.f90 conftest.o
AM_CONDITIONAL([HAVE_FORTRAN], [test "$FC" != no])
])
