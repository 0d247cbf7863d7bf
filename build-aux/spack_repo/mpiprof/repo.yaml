repo:
  namespace: mpiprof
  api: v2.0
