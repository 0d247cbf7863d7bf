# Finds one mpi.h for each MPI ABI. A back end needs only the header: it links to no MPI, and is
# handed the program's own at run time. That of the standard ABI needs no header either.
AC_DEFUN([MPIPROF_MPI],
  [AC_ARG_WITH([mpicc],
     [AS_HELP_STRING([--with-mpicc=LIST],
       [MPI compiler wrappers to build back ends for, or "no"
        @<:@$MPICC mpicc mpicc.openmpi mpicc.mpich@:>@])],
     [], [with_mpicc=yes])
   AC_ARG_VAR([MPICC], [the MPI compiler wrapper to try first])
   AC_ARG_WITH([standard-abi],
     [AS_HELP_STRING([--without-standard-abi], [leave out the back end for MPI-5's standard ABI])],
     [], [AS_IF([test "$with_mpicc" = no], [with_standard_abi=no], [with_standard_abi=yes])])
   AS_CASE([$with_standard_abi], [yes], [standard_abi_summary=on], [no], [standard_abi_summary=off],
     [AC_MSG_ERROR([--with-standard-abi takes no value, as that back end needs no MPI to build.])])
   AM_CONDITIONAL([HAVE_STANDARD_ABI], [test "$with_standard_abi" = yes])

   AS_CASE([$with_mpicc],
     [yes], [mpi_wrappers="$MPICC mpicc mpicc.openmpi mpicc.mpich"],
     [no], [mpi_wrappers=],
     [mpi_wrappers=`echo "$with_mpicc" | tr , ' '`])

   for wrapper in $mpi_wrappers; do
     AC_MSG_CHECKING([which MPI $wrapper belongs to])
     printf '%s\n' '#include <mpi.h>' '#if defined MPI_ABI_VERSION && MPI_ABI_VERSION > 0' \
       'mpiprof_abi standard' '#elif defined OPEN_MPI' 'mpiprof_abi openmpi' \
       '#elif defined MPICH || defined MPICH_NAME' 'mpiprof_abi mpich' '#endif' > conftest.c
     $wrapper -E conftest.c > conftest.i 2>&AS_MESSAGE_LOG_FD
     mpi_abi=`sed -n 's/^mpiprof_abi //p' conftest.i`
     mpi_include=`sed -n 's|^# 1 "\(.*\)/mpi\.h".*|\1|p' conftest.i | sed 1q`
     rm -f conftest.c conftest.i
     AC_MSG_RESULT([${mpi_abi:-none that is supported}])
     AS_CASE([$mpi_abi],
       [openmpi], [: "${OPENMPI_INCLUDE:=$mpi_include}" "${openmpi_summary:=on ($wrapper)}"],
       [mpich], [: "${MPICH_INCLUDE:=$mpi_include}" "${mpich_summary:=on ($wrapper)}"],
       [standard], [],
       [AS_IF([test "$with_mpicc" != yes],
         [AC_MSG_ERROR([$wrapper cannot be run, or is not a compiler wrapper of the Open MPI or the MPICH family.])])])
   done

   AS_CASE([$with_mpicc],
     [yes], [mpi_left_out="off (no mpicc of it was found; name one with --with-mpicc)"],
     [mpi_left_out="off (--with-mpicc=$with_mpicc)"])
   : "${openmpi_summary:=$mpi_left_out}" "${mpich_summary:=$mpi_left_out}"
   AC_SUBST([OPENMPI_INCLUDE])
   AC_SUBST([MPICH_INCLUDE])
   AM_CONDITIONAL([HAVE_OPENMPI], [test -n "$OPENMPI_INCLUDE"])
   AM_CONDITIONAL([HAVE_MPICH], [test -n "$MPICH_INCLUDE"])])
