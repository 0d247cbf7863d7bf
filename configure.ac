AC_PREREQ([2.69])
AC_INIT([mpiprof], [0.1.0])
AC_CONFIG_SRCDIR([common/profile/profile.c])
AC_CONFIG_AUX_DIR([build-aux/autotools])
AC_CONFIG_MACRO_DIR([build-aux/m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
AM_PATH_PYTHON([3.6])

AC_CANONICAL_HOST
AS_CASE([$host], [x86_64-*linux* | aarch64-*linux*], [],
        [AC_MSG_ERROR([mpiprof runs on x86-64 and aarch64 Linux, and this is $host.])])
MPIPROF_SYSTEM

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla"
# Before 12, GCC gives these two warnings for sound code.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#if !defined __clang__ && __GNUC__ < 12
#error
#endif]])], [],
  [WARNING_CFLAGS="$WARNING_CFLAGS -Wno-missing-field-initializers -Wno-maybe-uninitialized"])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_SEARCH_LIBS([dlopen], [dl])
MPIPROF_REQUIRE([HWLOC], [hwloc >= 2.1], [libhwloc-dev])
MPIPROF_REQUIRE([LIBDW], [libdw >= 0.176], [libdw-dev])
MPIPROF_REQUIRE([JANSSON], [jansson >= 2.11], [libjansson-dev])
MPIPROF_REQUIRE([ZLIB], [zlib >= 1.2.9], [zlib1g-dev])
MPIPROF_DEMANGLER
MPIPROF_MPI
MPIPROF_OMPT
MPIPROF_PAPI
MPIPROF_OTF2
MPIPROF_FORTRAN
MPIPROF_PACKED_RELOCATIONS

PKG_CHECK_MODULES([CUNIT], [cunit], [unit_tests=on], [unit_tests="off (CUnit was not found)"])
AM_CONDITIONAL([HAVE_CUNIT], [test "$unit_tests" = on])

AM_CONDITIONAL([CAN_RUN_PROGRAMS], [test "$cross_compiling" != yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

cat <<SUMMARY

mpiprof $PACKAGE_VERSION will be installed under $prefix
  Open MPI back end   $openmpi_summary
  MPICH back end      $mpich_summary
  MPI-5 ABI back end  $standard_abi_summary
  OpenMP (OMPT)       $ompt_summary
  PAPI counters       $papi_summary
  OTF2 export         $otf2_summary
  Fortran module      $fortran_summary
  Unit tests          $unit_tests
SUMMARY
