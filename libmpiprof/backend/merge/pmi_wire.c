/* A message of PMI-1 is a line of words such as "cmd=get". One of PMI-2 is its length in six
 * characters, and then such words, each ended by a semicolon. */
#include "libmpiprof/backend/merge/pmi_wire.h"

#include "common/base/text.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* Hydra's reply for a missing key has a value too. */
#define VALUE "value=present"

enum { LENGTH_BYTES = 6, MESSAGE_BYTES = 1024 };

int pmi_fence_version(const char *request)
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

bool pmi_send(int socket, const char *bytes, size_t count)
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

bool pmi_put(struct pmi_connection *connection, const char *key)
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

bool pmi_has(struct pmi_connection *connection, const char *key)
{
    char request[MESSAGE_BYTES] = "", reply[MESSAGE_BYTES];
    if (connection->version == 2)
        text_append(request, sizeof request, "cmd=kvs-get;srcid=-1;key=%s;", key);
    else if (learn_kvs_name(connection))
        text_append(request, sizeof request, "cmd=get kvsname=%s key=%s", connection->kvs_name,
                    key);
    return request[0] && ask(connection, request, reply) && strstr(reply, VALUE);
}

bool pmi_barrier(const struct pmi_connection *connection, void (*meanwhile)(void))
{
    if (connection->version != 1 || !send_request(connection, "cmd=barrier_in"))
        return false;
    while (meanwhile && poll(&(struct pollfd){connection->socket, POLLIN, 0}, 1, 1) <= 0)
        meanwhile();
    char reply[MESSAGE_BYTES];
    return read_reply(connection, reply);
}
