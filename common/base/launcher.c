#include "common/base/launcher.h"

#include "common/base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Distributions add suffixes, as in mpirun.mpich. */
bool launcher_is_called(const char *program)
{
    const char *name = text_base_name(program);
    return text_has_word("mpirun mpiexec orterun prterun srun aprun jsrun ibrun flux", name,
                         strcspn(name, "."));
}

bool launcher_has_helper_called(const char *program)
{
    const char *name = text_base_name(program);
    return text_has_word("orted prted hydra_pmi_proxy hydra_bstrap_proxy pmi_proxy ssh rsh", name,
                         strlen(name));
}

static const char *first_set(const char *const *names, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        const char *value = getenv(names[index]);
        if (value && *value)
            return value;
    }
    return NULL;
}

/* PALS and ALPS are Cray's launchers. Slurm's comes last: ranks that mpirun starts inherit the
 * batch script's. */
static const char *const rank_names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK",    "PMIX_RANK",
                                         "PALS_RANKID",          "ALPS_APP_PE", "SLURM_PROCID"};

bool launcher_is_first_process(void)
{
    const char *rank = first_set(rank_names, COUNT_OF(rank_names));
    return !rank || strcmp(rank, "0") == 0;
}

/* A further srun in such a shell passes the variable on, but gives its tasks no terminal. */
static bool is_in_srun_s_terminal(void)
{
    if (!getenv("SLURM_PTY_PORT") || getenv("OMPI_COMM_WORLD_RANK") || getenv("MPI_LOCALNRANKS"))
        return false;
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    if (!tasks || strcmp(tasks, "1") == 0)
        return true;
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return terminal >= 0 && close(terminal) == 0;
}

bool launcher_started_this_process(void)
{
    /* Slurm gives a batch script no step, and salloc's shell a step with a huge number. */
    const char *step = getenv("SLURM_STEP_ID");
    return !is_in_srun_s_terminal() && (first_set(rank_names, COUNT_OF(rank_names) - 1) ||
                                        (step && strtoull(step, NULL, 10) < INT32_MAX));
}

bool launcher_rank(int *rank, int *ranks)
{
    static const char *const size_names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                             "SLURM_STEP_NUM_TASKS"};
    const char *rank_text = first_set(rank_names, COUNT_OF(rank_names));
    const char *size_text = first_set(size_names, COUNT_OF(size_names));
    *rank = rank_text ? (int)strtol(rank_text, NULL, 10) : -1;
    *ranks = size_text ? (int)strtol(size_text, NULL, 10) : 0;
    return *rank >= 0 && *rank < *ranks;
}

bool launcher_has_one_host(void)
{
    static const char *const local_names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"};
    const char *local_ranks = first_set(local_names, COUNT_OF(local_names));
    const char *hosts = getenv("SLURM_STEP_NUM_NODES");
    int rank, ranks;
    if (local_ranks)
        return launcher_rank(&rank, &ranks) && strtol(local_ranks, NULL, 10) == ranks;
    return hosts && strcmp(hosts, "1") == 0;
}

/* Hydra puts no name in the environment. But each host's proxy, which made the rank's PMI socket,
 * has the launcher's address and the number of the job on its command line. */
static void append_hydra_job(char *name, size_t size)
{
    const char *descriptor = getenv("PMI_FD");
    struct ucred proxy;
    if (!descriptor || getsockopt((int)strtol(descriptor, NULL, 10), SOL_SOCKET, SO_PEERCRED,
                                  &proxy, &(socklen_t){sizeof proxy}) != 0)
        return;
    char path[64] = "", words[1024];
    text_append(path, sizeof path, "/proc/%d/cmdline", (int)proxy.pid);
    const char *end = words + text_read_file(path, words, sizeof words), *previous = "";
    for (const char *word = words; word < end; previous = word, word += strlen(word) + 1)
        if (strcmp(previous, "--control-port") == 0 || strcmp(previous, "--pgid") == 0)
            text_append(name, size, "%s ", word);
}

void launcher_name_job(char *name, size_t size)
{
    /* The second is random, where Open MPI 4's namespace has only 16 bits for the launcher. */
    static const char *const names[] = {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports",
                                        "PALS_APID"};
    name[0] = '\0';
    append_hydra_job(name, size);
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (getenv(names[index]))
            text_append(name, size, "%s ", getenv(names[index]));
    const char *step = getenv("SLURM_STEP_ID"), *restarts = getenv("SLURM_RESTART_COUNT");
    bool is_from_batch = !name[0] && launcher_job_id();
    if (is_from_batch)
        text_append(name, size, "%s.%s", launcher_job_id(), step ? step : "");
    /* A job that Slurm has requeued keeps its number, and counts its steps anew. */
    if (step && restarts && (is_from_batch || text_starts_with(name, "slurm.")))
        text_append(name, size, " restart %s", restarts);
}

const char *launcher_job_id(void)
{
    static const char *const names[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID",
                                        "MPIPROF_BATCH_JOB"};
    return first_set(names, COUNT_OF(names));
}

/* PBS puts a task's index in brackets, and LSF gives all tasks one id. */
void launcher_name_batch(char *name, size_t size)
{
    const char *array = first_set((const char *const[]){"SLURM_ARRAY_JOB_ID"}, 1);
    const char *id = array ? array : launcher_job_id();
    text_copy(name, size, id ? id : "");
    name[strcspn(name, "[")] = '\0';
}
