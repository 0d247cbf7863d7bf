# Finds omp-tools.h. It sits among clang's own headers, which would break GCC if they came first,
# so its folder is searched last.
AC_DEFUN([MPIPROF_OMPT],
  [AC_ARG_WITH([omp-tools],
     [AS_HELP_STRING([--with-omp-tools=DIR], [the folder of omp-tools.h, or "no" @<:@search@:>@])],
     [], [with_omp_tools=yes])
   AS_CASE([$with_omp_tools],
     [yes], [ompt_folders="`clang -print-resource-dir 2>/dev/null`/include /usr/include
                           `echo /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include`"],
     [no], [ompt_folders=],
     [ompt_folders=$with_omp_tools])

   AC_MSG_CHECKING([for omp-tools.h])
   AS_IF([test "$with_omp_tools" = no], [ompt_summary="off (--without-omp-tools)"],
     [ompt_summary="off (omp-tools.h was not found; on Debian, install libomp-dev)"])
   for folder in $ompt_folders; do
     AS_IF([test -f "$folder/omp-tools.h"],
       [OMPT_CPPFLAGS="-idirafter $folder"; ompt_summary="on ($folder)"; break])
   done
   AC_MSG_RESULT([$ompt_summary])
   AS_IF([test -z "$OMPT_CPPFLAGS" && test "$with_omp_tools" != yes && test "$with_omp_tools" != no],
     [AC_MSG_ERROR([$with_omp_tools holds no omp-tools.h.])])
   AS_IF([test -n "$OMPT_CPPFLAGS"], [have_ompt=1], [have_ompt=0])
   AC_DEFINE_UNQUOTED([HAVE_OMPT], [$have_ompt], [1 if the OMPT tool is built, or else 0.])
   AC_SUBST([OMPT_CPPFLAGS])
   AM_CONDITIONAL([HAVE_OMPT], [test -n "$OMPT_CPPFLAGS"])])
