C     Fixed form: comment lines, a continuation, and text past column 72.
      PROGRAM FIXED
      USE MPI
      INTEGER COMM, E
      CALL MPI_INIT(E)
      COMM = MPI_COMM_WORLD
C     CALL MPI_BARRIER(COMM, E)
      E = 0                                                             ;CALL MPI_BARRIER(COMM, E)
      CALL MPI_BAR
*     between the parts
     1RIER(COMM, E) ! @barrier
      PRINT *, E
      INCLUDE 'lost_lines.inc'
      CALL MPI_FINALIZE(E)
      END
