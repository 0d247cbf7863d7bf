/* Uses the copy of PMIx that the MPI has loaded and started. The types are those of the PMIx
 * standard, so that the build needs no header of it.
 *
 * A launcher may fetch a rank's keys only on demand, even after a fence that was to collect them,
 * and then waits for a key that is missing. So ours is put before any of the MPI's: where one of
 * those has arrived, ours has too, or does not exist. */
#include "common/base/text.h"
#include "common/sources/mpi/source.h"
#include "libmpiprof/backend/merge/store.h"

#include <dlfcn.h>
#include <stdlib.h>

#define KEY "mpiprof.present"

enum { PMIX_SUCCESS = 0, PMIX_BOOL = 1, PMIX_INT = 6, PMIX_LOCAL = 1, PMIX_GLOBAL = 3 };

/* The long wait is only for a rank that has neither key, and the rest of a job that has one such
 * rank gets the short one. */
enum { AT_ONCE = 0, SHORT_WAIT_S = 1, LONG_WAIT_S = 60 };

struct pmix_proc {
    char nspace[256];
    uint32_t rank;
};

struct pmix_value {
    uint16_t type;
    union {
        bool flag;
        int integer;
        void *widest[3];
    } data;
};

struct pmix_info {
    char key[512];
    uint32_t flags;
    struct pmix_value value;
};

static struct {
    bool has_tried, has_put;
    bool has_waited_in_vain;
    char mpi_key[512];  /* one that the MPI probably puts on every rank; "" if none */
    char host_key[512]; /* the same, but shown only to ranks on the same host */
    struct pmix_proc asked;
    int (*get)(const struct pmix_proc *, const char *key, const struct pmix_info *, size_t count,
               struct pmix_value **);
    void (*destruct)(struct pmix_value *); /* NULL before PMIx 4.2 */
} pmix;

static void *function_of(void *library, const char *prefix, const char *name)
{
    char symbol[64] = "";
    text_append(symbol, sizeof symbol, "%s%s", prefix, name);
    return dlsym(library, symbol);
}

/* The MPI commits it with its own keys, if it has any. */
static void put_key(const struct pmix_call *call)
{
    Dl_info module;
    void *library =
        dladdr(call->function, &module) ? dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (library) {
        int (*put)(uint8_t scope, const char *key, struct pmix_value *) =
            function_of(library, call->prefix, "PMIx_Put");
        int (*commit)(void) = function_of(library, call->prefix, "PMIx_Commit");
        pmix.get = function_of(library, call->prefix, "PMIx_Get");
        pmix.destruct = function_of(library, call->prefix, "PMIx_Value_destruct");
        struct pmix_value yes = {PMIX_BOOL, {.flag = true}};
        pmix.has_put = put && commit && pmix.get && put(PMIX_GLOBAL, KEY, &yes) == PMIX_SUCCESS &&
                       (call->key || commit() == PMIX_SUCCESS);
        dlclose(library);
    }
    dlerror();
}

static void observe(const struct pmix_call *call)
{
    if (!pmix.has_tried) {
        pmix.has_tried = true;
        put_key(call);
    }
    /* Keys with the standard's prefix may come from the launcher instead. */
    if (!call->key || text_starts_with(call->key, "pmix"))
        return;
    if (call->scope == PMIX_GLOBAL && !pmix.mpi_key[0])
        text_copy(pmix.mpi_key, sizeof pmix.mpi_key, call->key);
    if (call->scope == PMIX_LOCAL && !pmix.host_key[0])
        text_copy(pmix.host_key, sizeof pmix.host_key, call->key);
}

static void before_init(void)
{
    const char *nspace = getenv("PMIX_NAMESPACE");
    if (nspace) {
        text_copy(pmix.asked.nspace, sizeof pmix.asked.nspace, nspace);
        pmix_observer = observe;
    }
}

static bool after_init(void)
{
    pmix_observer = NULL;
    return pmix.has_put;
}

static bool has(const char *key, int wait_s)
{
    static const struct pmix_info at_once = {"pmix.immediate", 0, {PMIX_BOOL, {.flag = true}}};
    struct pmix_info limit = {"pmix.timeout", 0, {PMIX_INT, {.integer = wait_s}}};
    struct pmix_value *value = NULL;
    if (pmix.get(&pmix.asked, key, wait_s == AT_ONCE ? &at_once : &limit, 1, &value) !=
        PMIX_SUCCESS)
        return false;
    if (value && pmix.destruct)
        pmix.destruct(value);
    free(value);
    return true;
}

static bool has_key_of(int rank)
{
    pmix.asked.rank = (uint32_t)rank;
    if (has(KEY, AT_ONCE))
        return true;
    if ((pmix.host_key[0] && has(pmix.host_key, AT_ONCE)) ||
        (pmix.mpi_key[0] && has(pmix.mpi_key, SHORT_WAIT_S)))
        return has(KEY, AT_ONCE);
    if (!has(KEY, pmix.has_waited_in_vain ? SHORT_WAIT_S : LONG_WAIT_S)) {
        pmix.has_waited_in_vain = true;
        return false;
    }
    if (pmix.mpi_key[0] && !has(pmix.mpi_key, AT_ONCE))
        pmix.mpi_key[0] = '\0';
    return true;
}

const struct store pmix_store = {before_init, after_init, has_key_of};
