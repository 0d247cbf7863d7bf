/* Slurm takes one greeting on the socket, as its first message, and MPICH's client exports no
 * function. So the key can be put only between two of the MPI's own requests. For as long as
 * MPI_Init lasts, PMI_FD is a socket of ours, and a thread relays both directions unchanged. */
#include "common/base/descriptors.h"
#include "common/base/surroundings.h"
#include "common/base/text.h"
#include "libmpiprof/backend/merge/store.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

/* Requests in the wire protocols of PMI-1 and PMI-2, on a connection that the MPI has opened and
 * is not using at that moment. Each reads its whole reply, and no more. */

struct pmi_connection {
    int socket;
    int version;
    char kvs_name[257]; /* PMI-1's name for the job's store; "" until it has been asked for */
};

/* A message of PMI-1 is a line of words such as "cmd=get". One of PMI-2 is its length in six
 * characters, and then such words, each ended by a semicolon. */

/* Hydra's reply for a missing key has a value too. */
#define VALUE "value=present"

enum { LENGTH_BYTES = 6, MESSAGE_BYTES = 1024 };

/* If the text starts with a request for a fence of the whole job, its version of PMI; else 0. */
static int pmi_fence_version(const char *request)
{
    if (text_starts_with(request, "cmd=barrier_in")) {
        const char *group = strstr(request, " group=");
        return !group || text_starts_with(group, " group=WORLD") ? 1 : 0;
    }
    bool is_fence = strlen(request) > LENGTH_BYTES &&
                    text_starts_with(request + LENGTH_BYTES, "cmd=kvs-fence;");
    return is_fence ? 2 : 0;
}

static bool may_retry(int socket, short event)
{
    if (errno == EAGAIN)
        return poll(&(struct pollfd){socket, event, 0}, 1, -1) > 0 || errno == EINTR;
    return errno == EINTR;
}

/* Sends all the bytes, also on a socket that does not block. It raises no SIGPIPE. */
static bool pmi_send(int socket, const char *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t sent = send(socket, bytes + done, count - done, MSG_NOSIGNAL);
        if (sent >= 0)
            done += (size_t)sent;
        else if (!may_retry(socket, POLLOUT))
            return false;
    }
    return true;
}

static bool is_whole(const char *message, size_t length, int version)
{
    if (version == 1)
        return length > 0 && message[length - 1] == '\n';
    return length > LENGTH_BYTES && length >= LENGTH_BYTES + strtoul(message, NULL, 10);
}

static bool send_request(const struct pmi_connection *connection, const char *request)
{
    char message[MESSAGE_BYTES] = "";
    if (connection->version == 1)
        text_append(message, sizeof message, "%s\n", request);
    else
        text_append(message, sizeof message, "%-*zu%s", LENGTH_BYTES, strlen(request), request);
    return pmi_send(connection->socket, message, strlen(message));
}

/* The launcher sends nothing unasked, so all that arrives is the reply. */
static bool read_reply(const struct pmi_connection *connection, char reply[MESSAGE_BYTES])
{
    for (size_t length = 0; !is_whole(reply, length, connection->version);) {
        ssize_t got = recv(connection->socket, reply + length, MESSAGE_BYTES - 1 - length, 0);
        if (got > 0)
            reply[length += (size_t)got] = '\0';
        else if (got == 0 || !may_retry(connection->socket, POLLIN))
            return false;
    }
    return true;
}

static bool ask(const struct pmi_connection *connection, const char *request,
                char reply[MESSAGE_BYTES])
{
    return send_request(connection, request) && read_reply(connection, reply);
}

static bool learn_kvs_name(struct pmi_connection *connection)
{
    char reply[MESSAGE_BYTES];
    if (!connection->kvs_name[0] && ask(connection, "cmd=get_my_kvsname", reply)) {
        const char *name = strstr(reply, " kvsname=");
        if (name) {
            name += strlen(" kvsname=");
            text_copy_trimmed(connection->kvs_name, sizeof connection->kvs_name, name,
                              strcspn(name, " \n"));
        }
    }
    return connection->kvs_name[0];
}

static bool pmi_put(struct pmi_connection *connection, const char *key)
{
    char request[MESSAGE_BYTES] = "", reply[MESSAGE_BYTES];
    if (connection->version == 2)
        text_append(request, sizeof request, "cmd=kvs-put;key=%s;" VALUE ";", key);
    else if (learn_kvs_name(connection))
        text_append(request, sizeof request, "cmd=put kvsname=%s key=%s " VALUE,
                    connection->kvs_name, key);
    if (!request[0] || !ask(connection, request, reply))
        return false;
    const char *code = strstr(reply, "rc=");
    return !code || text_starts_with(code, "rc=0");
}

static struct {
    int rank;
    int descriptor; /* PMI_FD */
    struct pmi_connection launcher;
    bool has_put;

    atomic_bool is_relaying;
    pid_t process;
    int mpi_socket; /* our end of the pair */
    ino_t stand_in; /* the MPI's end */
    pthread_t thread;
} pmi;

struct key {
    char text[32];
};

static struct key key_of(int rank)
{
    struct key key = {""};
    text_append(key.text, sizeof key.text, "mpiprof-%d", rank);
    return key;
}

/* The MPI writes a request in one piece, and only after it has read the reply to the last. */
static bool relay_once(int from, int to)
{
    char bytes[4096];
    ssize_t count = recv(from, bytes, sizeof bytes - 1, MSG_DONTWAIT);
    if (count <= 0)
        return count < 0 && (errno == EINTR || errno == EAGAIN);
    bytes[count] = '\0';
    if (from == pmi.mpi_socket && !pmi.launcher.version) {
        pmi.launcher.version = pmi_fence_version(bytes);
        pmi.has_put = pmi.launcher.version && pmi_put(&pmi.launcher, key_of(pmi.rank).text);
    }
    return pmi_send(to, bytes, (size_t)count);
}

static void *relay(void *unused)
{
    struct pollfd ends[] = {{pmi.mpi_socket, POLLIN, 0}, {pmi.launcher.socket, POLLIN, 0}};
    for (bool is_open = true; is_open;) {
        is_open = poll(ends, COUNT_OF(ends), -1) > 0 || errno == EINTR;
        for (int end = 0; is_open && end < 2; end++)
            is_open = !ends[end].revents || relay_once(ends[end].fd, ends[!end].fd);
    }
    /* If the launcher has gone, the MPI must see that. */
    shutdown(pmi.mpi_socket, SHUT_RDWR);
    return unused;
}

/* 0 if the descriptor is not a socket. */
static ino_t socket_identity(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

/* Makes PMI_FD refer to the socket, with the flags that it has now. */
static void put_in_place(int socket)
{
    fcntl(socket, F_SETFL, fcntl(pmi.descriptor, F_GETFL));
    dup3(socket, pmi.descriptor, fcntl(pmi.descriptor, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
}

/* A thread that is started inside a hold is not sampled. This one takes no signal at all. */
static bool start_thread(void)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    uint64_t blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
    bool started = pthread_create(&pmi.thread, NULL, relay, NULL) == 0;
    signals_mask(SIG_SETMASK, blocked);
    surroundings_restore(&saved);
    return started;
}

static void before_init(void)
{
    const char *descriptor = getenv("PMI_FD"), *rank = getenv("PMI_RANK");
    if (!descriptor || !rank)
        return;
    pmi.descriptor = (int)strtol(descriptor, NULL, 10);
    pmi.rank = (int)strtol(rank, NULL, 10);
    int pair[2];
    if (!socket_identity(pmi.descriptor) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return;
    pmi.process = getpid();
    pmi.mpi_socket = descriptor_move_high(pair[0]);
    pmi.stand_in = socket_identity(pair[1]);
    pmi.launcher.socket = descriptor_copy_high(pmi.descriptor);
    pmi.is_relaying = pmi.launcher.socket >= 0 && start_thread();
    if (pmi.is_relaying) {
        put_in_place(pair[1]);
    } else {
        close(pmi.launcher.socket);
        close(pmi.mpi_socket);
    }
    close(pair[1]);
}

static bool after_init(void)
{
    if (!atomic_exchange(&pmi.is_relaying, false))
        return false;
    /* The thread still passes on what the MPI has written. */
    shutdown(pmi.mpi_socket, SHUT_RD);
    pthread_join(pmi.thread, NULL);
    bool is_still_open = socket_identity(pmi.descriptor) == pmi.stand_in;
    if (is_still_open)
        put_in_place(pmi.launcher.socket);
    close(pmi.launcher.socket);
    close(pmi.mpi_socket);
    pmi.launcher.socket = pmi.descriptor;
    return pmi.has_put && is_still_open;
}

/* An MPI that fails to start asks the launcher to end the job, and may exit without waiting for a
 * reply. If that request were lost, the other ranks could wait for ever. */
__attribute__((destructor)) static void relay_last_request(void)
{
    if (pmi.process == getpid())
        after_init();
}

static bool has_key_of(int rank)
{
    struct key key = key_of(rank);
    char request[MESSAGE_BYTES] = "", reply[MESSAGE_BYTES];
    if (pmi.launcher.version == 2)
        text_append(request, sizeof request, "cmd=kvs-get;srcid=-1;key=%s;", key.text);
    else if (learn_kvs_name(&pmi.launcher))
        text_append(request, sizeof request, "cmd=get kvsname=%s key=%s", pmi.launcher.kvs_name,
                    key.text);
    return request[0] && ask(&pmi.launcher, request, reply) && strstr(reply, VALUE);
}

/* False at once for PMI-2, whose fence need not wait. */
bool pmi_store_barrier(void (*meanwhile)(void))
{
    if (pmi.launcher.version != 1 || !send_request(&pmi.launcher, "cmd=barrier_in"))
        return false;
    while (meanwhile && poll(&(struct pollfd){pmi.launcher.socket, POLLIN, 0}, 1, 1) <= 0)
        meanwhile();
    char reply[MESSAGE_BYTES];
    return read_reply(&pmi.launcher, reply);
}

const struct store pmi_store = {before_init, after_init, has_key_of};
