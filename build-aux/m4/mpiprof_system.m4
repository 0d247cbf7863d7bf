# MPIPROF_REQUIRE_CODE(WHAT, CODE, REMEDY)
AC_DEFUN([MPIPROF_REQUIRE_CODE],
  [AC_MSG_CHECKING([for $1])
   AC_COMPILE_IFELSE([AC_LANG_SOURCE([$2])], [AC_MSG_RESULT([yes])],
     [AC_MSG_RESULT([no])
      AC_MSG_ERROR([mpiprof needs $1. $3])])])

# The oldest system is RHEL 8. Other compilers claim a version of GCC that says nothing, and may
# have their own assembler, so that is asked for what we use.
AC_DEFUN([MPIPROF_SYSTEM],
  [MPIPROF_REQUIRE_CODE([glibc 2.28 or later], [[
     #include <features.h>
     #if !__GLIBC_PREREQ(2, 28)
     #error
     #endif]], [Build on a newer system.])
   MPIPROF_REQUIRE_CODE([GCC 8 or later, or Clang], [[
     #if !defined __clang__ && __GNUC__ < 8
     #error
     #endif]], [Name one with CC=.])
   MPIPROF_REQUIRE_CODE([the assembler of binutils 2.30 or later], [[
     __asm__("\"name@VERSION\":");
     #if defined __x86_64__
     __asm__("endbr64");
     #endif]], [Put a newer one first on PATH.])])
