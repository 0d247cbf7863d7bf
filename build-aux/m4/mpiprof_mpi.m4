# Finds one mpi.h for each MPI ABI. A back end needs only the header: it links to no MPI, and is
# handed the program's own at run time.
AC_DEFUN([MPIPROF_MPI],
  [AC_ARG_WITH([mpicc],
     [AS_HELP_STRING([--with-mpicc=LIST],
       [MPI compiler wrappers to build back ends for, or "no"
        @<:@$MPICC mpicc mpicc.openmpi mpicc.mpich@:>@])],
     [], [with_mpicc=yes])
   AC_ARG_VAR([MPICC], [the MPI compiler wrapper to try first])
   AS_CASE([$with_mpicc],
     [yes], [mpi_wrappers="$MPICC mpicc mpicc.openmpi mpicc.mpich"],
     [no], [mpi_wrappers=],
     [mpi_wrappers=`echo "$with_mpicc" | tr , ' '`])

   for wrapper in $mpi_wrappers; do
     AC_MSG_CHECKING([which MPI $wrapper belongs to])
     printf '%s\n' '#include <mpi.h>' '#if defined OPEN_MPI' 'mpiprof_abi openmpi' \
       '#elif defined MPICH' 'mpiprof_abi mpich' '#endif' > conftest.c
     $wrapper -E conftest.c > conftest.i 2>&AS_MESSAGE_LOG_FD
     mpi_abi=`sed -n 's/^mpiprof_abi //p' conftest.i`
     mpi_include=`sed -n 's|^# 1 "\(.*\)/mpi\.h".*|\1|p' conftest.i | sed 1q`
     rm -f conftest.c conftest.i
     AC_MSG_RESULT([${mpi_abi:-none that is supported}])
     AS_CASE([$mpi_abi],
       [openmpi], [: "${OPENMPI_INCLUDE:=$mpi_include}" "${openmpi_summary:=on ($wrapper)}"],
       [mpich], [: "${MPICH_INCLUDE:=$mpi_include}" "${mpich_summary:=on ($wrapper)}"],
       [AS_IF([test "$with_mpicc" != yes],
         [AC_MSG_ERROR([$wrapper cannot be run, or is not a compiler wrapper of Open MPI or MPICH.])])])
   done

   AS_CASE([$with_mpicc],
     [yes], [mpi_left_out="off (no mpicc of it was found; name one with --with-mpicc)"],
     [mpi_left_out="off (--with-mpicc=$with_mpicc)"])
   : "${openmpi_summary:=$mpi_left_out}" "${mpich_summary:=$mpi_left_out}"
   AC_SUBST([OPENMPI_INCLUDE])
   AC_SUBST([MPICH_INCLUDE])
   AM_CONDITIONAL([HAVE_OPENMPI], [test -n "$OPENMPI_INCLUDE"])
   AM_CONDITIONAL([HAVE_MPICH], [test -n "$MPICH_INCLUDE"])])
