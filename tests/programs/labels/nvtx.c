/* NVTX's ranges. With "forms", every way to name one and to overlap them. With "floods", labels
 * that are too many, or have no ends. */
#include "bounds.h"

#include <nvToolsExt.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The user API, if the profiler is loaded. */
void mpiprof_region_begin(const char *name) __attribute__((weak));
void mpiprof_region_end(const char *name) __attribute__((weak));

static nvtxEventAttributes_t *message(int type, const void *text)
{
    static nvtxEventAttributes_t attributes = {.version = NVTX_VERSION, .size = sizeof attributes};
    attributes.messageType = type;
    attributes.message.ascii = text;
    return &attributes;
}

static void every_form(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateW(L"solver");
    nvtxRangePushA("push");
    nvtxRangePushW(L"wide \u00e9\u20ac\U0001f600");
    nvtxRangePushEx(message(NVTX_MESSAGE_UNKNOWN, NULL));
    nvtxRangePushEx(message(NVTX_MESSAGE_TYPE_UNICODE, L"ex"));
    nvtxDomainRangePushEx(domain, message(NVTX_MESSAGE_TYPE_REGISTERED,
                                          nvtxDomainRegisterStringA(domain, "registered")));
    nvtxDomainRangePop(domain);
    nvtxRangePop();
    nvtxRangePop();
    nvtxRangeEnd(nvtxRangeStartA("start"));
    nvtxRangePop();
    nvtxRangeEnd(nvtxRangeStartW(L"start"));
    nvtxRangeEnd(nvtxRangeStartEx(message(NVTX_MESSAGE_TYPE_ASCII, "start")));
    nvtxStringHandle_t name = nvtxDomainRegisterStringW(domain, L"start");
    nvtxDomainRangeEnd(domain,
                       nvtxDomainRangeStartEx(domain, message(NVTX_MESSAGE_TYPE_REGISTERED, name)));
    nvtxRangePop();
    nvtxRangePop();
    nvtxRangeEnd(12345);
}

static void overlaps(void)
{
    struct bounds first = {0}, second = {0}, third = {0}, own = {0};
    nvtxDomainHandle_t domain = nvtxDomainCreateA("other");
    nvtxRangeId_t range;
    BEGIN(first, nvtxRangePushA("first"));
    nap();
    BEGIN(own, mpiprof_region_begin("own"));
    BEGIN(second, range = nvtxRangeStartA("second"));
    BEGIN(third, nvtxDomainRangePushEx(domain, message(NVTX_MESSAGE_TYPE_ASCII, "third")));
    nap();
    END(first, nvtxRangePop());
    nap();
    END(own, mpiprof_region_end("own"));
    nap();
    END(second, nvtxRangeEnd(range));
    nap();
    END(third, nvtxDomainRangePop(domain));
    SHOW(first), SHOW(second), SHOW(third), SHOW(own);
}

struct handed_over {
    nvtxRangeId_t range;
    struct bounds bounds;
};

static void *end_range(void *argument)
{
    struct handed_over *handed = argument;
    nap();
    END(handed->bounds, nvtxRangeEnd(handed->range));
    nap();
    return NULL;
}

static struct bounds end_on_another_thread(const char *name)
{
    struct handed_over handed = {0};
    pthread_t thread;
    BEGIN(handed.bounds, handed.range = nvtxRangeStartA(name));
    pthread_create(&thread, NULL, end_range, &handed);
    pthread_join(thread, NULL);
    return handed.bounds;
}

static void floods(long steps)
{
    struct bounds recursion = {0};
    char name[32];
    BEGIN(recursion, nvtxRangePushA("recursion"));
    for (int depth = 0; depth < 1000; depth++)
        nvtxRangePushA("recursion");
    for (int depth = 0; depth < 1000; depth++)
        nvtxRangePop();
    nap();
    END(recursion, nvtxRangePop());
    SHOW(recursion);
    nap();
    for (long step = 0; step < steps; step++) {
        snprintf(name, sizeof name, "step %ld", step);
        nvtxRangePushA(name);
        nvtxRangePop();
    }
    for (long step = 0; step < steps; step++) {
        nvtxRangePushA("never popped");
        nvtxRangeStartA("never ended");
        nvtxRangePushA("balanced");
        nvtxRangePop();
    }
}

static void unlike_names(long count)
{
    for (long number = 0; number < count; number++) {
        char name[] = {(char)('a' + number % 26), (char)('a' + number / 26 % 26),
                       (char)('a' + number / 676 % 26), '\0'};
        nvtxRangePushA(name);
        nvtxRangePop();
    }
    mpiprof_region_begin("written for us");
    mpiprof_region_end("written for us");
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        (strcmp(argv[1], "floods") == 0 ? floods : unlike_names)(strtol(argv[2], NULL, 10));
        return 0;
    }
    every_form();
    overlaps();
    struct bounds handed = end_on_another_thread("handed"), last = end_on_another_thread("last");
    SHOW(handed), SHOW(last);
    const char *tool = getenv("NVTX_INJECTION64_PATH");
    printf("tool %s\n", tool ? tool : "none");
    fflush(stdout);
    return system("env"); // NOLINT(cert-env33-c)
}
