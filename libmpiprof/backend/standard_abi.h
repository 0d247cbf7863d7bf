/* The part of MPI-5's standard ABI, version 1, that the back end uses. It stands in for mpi.h, so
 * that this back end is built even where no MPI has that ABI. The standard fixes every value here,
 * and a test compares them all with MPICH's header. Add a function when REAL() first needs it. */
#ifndef MPIPROF_BACKEND_STANDARD_ABI_H
#define MPIPROF_BACKEND_STANDARD_ABI_H

#include <stdint.h>

typedef int64_t MPI_Count;

typedef struct {
    int MPI_SOURCE, MPI_TAG, MPI_ERROR;
    int reserved[5];
} MPI_Status;

#define DECLARE_HANDLE(kind) typedef struct MPI_ABI_##kind *MPI_##kind
DECLARE_HANDLE(Comm);
DECLARE_HANDLE(Datatype);
DECLARE_HANDLE(Errhandler);
DECLARE_HANDLE(File);
DECLARE_HANDLE(Group);
DECLARE_HANDLE(Info);
DECLARE_HANDLE(Message);
DECLARE_HANDLE(Op);
DECLARE_HANDLE(Request);
#undef DECLARE_HANDLE

/* Every predefined handle is a number below this, and no other handle is. */
enum { PREDEFINED_HANDLES_END = 4096 };

#define MPI_BYTE ((MPI_Datatype)583)
#define MPI_COMM_NULL ((MPI_Comm)256)
#define MPI_COMM_SELF ((MPI_Comm)258)
#define MPI_COMM_WORLD ((MPI_Comm)257)
#define MPI_ERRORS_ABORT ((MPI_Errhandler)322)
#define MPI_ERRORS_RETURN ((MPI_Errhandler)323)
#define MPI_INFO_NULL ((MPI_Info)304)
#define MPI_INT ((MPI_Datatype)521)
#define MPI_IN_PLACE ((void *)1)
#define MPI_MAX ((MPI_Op)35)
#define MPI_MESSAGE_NO_PROC ((MPI_Message)297)
#define MPI_NO_OP ((MPI_Op)61)
#define MPI_REQUEST_NULL ((MPI_Request)384)
#define MPI_STATUSES_IGNORE ((MPI_Status *)0)
#define MPI_STATUS_IGNORE ((MPI_Status *)0)

enum {
    MPI_ANY_SOURCE = -1,
    MPI_CART = 211,
    MPI_DIST_GRAPH = 213,
    MPI_ERR_IN_STATUS = 19,
    MPI_ERR_PENDING = 18,
    MPI_ERR_TRUNCATE = 15,
    MPI_GRAPH = 212,
    MPI_MAX_LIBRARY_VERSION_STRING = 8192,
    MPI_MAX_OBJECT_NAME = 128,
    MPI_PROC_NULL = -3,
    MPI_ROOT = -4,
    MPI_SUCCESS = 0,
    MPI_THREAD_MULTIPLE = 4096,
    MPI_UNDEFINED = -32766,
};

typedef int MPI_Comm_copy_attr_function(MPI_Comm, int, void *, void *, void *, int *);
typedef int MPI_Comm_delete_attr_function(MPI_Comm, int, void *, void *);

/* Only their types are used. */
int PMPI_Cancel(MPI_Request *);
int PMPI_Cart_shift(MPI_Comm, int, int, int *, int *);
int PMPI_Cartdim_get(MPI_Comm, int *);
int PMPI_Comm_create(MPI_Comm, MPI_Group, MPI_Comm *);
int PMPI_Comm_create_group(MPI_Comm, MPI_Group, int, MPI_Comm *);
int PMPI_Comm_create_keyval(MPI_Comm_copy_attr_function *, MPI_Comm_delete_attr_function *, int *,
                            void *);
int PMPI_Comm_free(MPI_Comm *);
int PMPI_Comm_get_attr(MPI_Comm, int, void *, int *);
int PMPI_Comm_get_errhandler(MPI_Comm, MPI_Errhandler *);
int PMPI_Comm_get_name(MPI_Comm, char *, int *);
int PMPI_Comm_get_parent(MPI_Comm *);
int PMPI_Comm_group(MPI_Comm, MPI_Group *);
int PMPI_Comm_rank(MPI_Comm, int *);
int PMPI_Comm_remote_group(MPI_Comm, MPI_Group *);
int PMPI_Comm_remote_size(MPI_Comm, int *);
int PMPI_Comm_set_attr(MPI_Comm, int, void *);
int PMPI_Comm_set_errhandler(MPI_Comm, MPI_Errhandler);
int PMPI_Comm_size(MPI_Comm, int *);
int PMPI_Comm_test_inter(MPI_Comm, int *);
int PMPI_Dist_graph_neighbors(MPI_Comm, int, int *, int *, int, int *, int *);
int PMPI_Dist_graph_neighbors_count(MPI_Comm, int *, int *, int *);
int PMPI_Errhandler_free(MPI_Errhandler *);
int PMPI_Errhandler_toint(MPI_Errhandler);
int PMPI_Error_class(int, int *);
int PMPI_Get_count(const MPI_Status *, MPI_Datatype, int *);
int PMPI_Get_count_c(const MPI_Status *, MPI_Datatype, MPI_Count *);
int PMPI_Get_library_version(char *, int *);
int PMPI_Graph_neighbors_count(MPI_Comm, int, int *);
int PMPI_Group_free(MPI_Group *);
int PMPI_Group_incl(MPI_Group, int, const int *, MPI_Group *);
int PMPI_Group_rank(MPI_Group, int *);
int PMPI_Group_size(MPI_Group, int *);
int PMPI_Group_translate_ranks(MPI_Group, int, const int *, MPI_Group, int *);
int PMPI_Iallreduce(const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm, MPI_Request *);
int PMPI_Ibarrier(MPI_Comm, MPI_Request *);
int PMPI_Initialized(int *);
int PMPI_Iprobe(int, int, MPI_Comm, int *, MPI_Status *);
int PMPI_Irecv(void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
int PMPI_Probe(int, int, MPI_Comm, MPI_Status *);
int PMPI_Query_thread(int *);
int PMPI_Recv(void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Status *);
int PMPI_Request_free(MPI_Request *);
int PMPI_Request_get_status(MPI_Request, int *, MPI_Status *);
int PMPI_Send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
int PMPI_Test(MPI_Request *, int *, MPI_Status *);
int PMPI_Test_cancelled(const MPI_Status *, int *);
int PMPI_Topo_test(MPI_Comm, int *);
int PMPI_Type_size_x(MPI_Datatype, MPI_Count *);
int PMPI_Wait(MPI_Request *, MPI_Status *);

#endif
