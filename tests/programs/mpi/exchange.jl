# Calls MPICH as MPI.jl does: it opens the library globally, and names no library in a ccall.
# The argument is the library. On 2 ranks, each with threads and a busy garbage collector.
using Libdl
Libdl.dlopen(ARGS[1], Libdl.RTLD_LAZY | Libdl.RTLD_GLOBAL)

const WORLD, DOUBLE, SUM = Cint(0x44000000), Cint(0x4c00080b), Cint(0x58000003)
const IGNORE = Ptr{Cvoid}(1)

function main()
    ccall(:MPI_Init, Cint, (Ptr{Cvoid}, Ptr{Cvoid}), C_NULL, C_NULL)
    rank = Ref{Cint}()
    ccall(:MPI_Comm_rank, Cint, (Cint, Ref{Cint}), WORLD, rank)
    peer, values = 1 - rank[], fill(Float64(rank[] + 1), 100)
    for _ in 1:5
        Threads.@threads for _ in 1:4
            sum(sum(rand(10_000)) for _ in 1:200)
        end
        ccall(:MPI_Sendrecv_replace, Cint,
              (Ptr{Float64}, Cint, Cint, Cint, Cint, Cint, Cint, Cint, Ptr{Cvoid}),
              values, 100, DOUBLE, peer, 0, peer, 0, WORLD, IGNORE)
    end
    total = Ref{Float64}()
    ccall(:MPI_Allreduce, Cint, (Ptr{Float64}, Ref{Float64}, Cint, Cint, Cint, Cint),
          values, total, 1, DOUBLE, SUM, WORLD)
    rank[] == 0 && println("total ", total[])
    ccall(:MPI_Finalize, Cint, ())
end

main()
