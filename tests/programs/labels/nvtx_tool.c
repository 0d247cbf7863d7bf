/* Another NVTX tool. It prints what it is told, and needs its own handles and ids back. */
#define NVTX_NO_IMPL
#include <nvToolsExt.h>
#include <stdio.h>
#include <string.h>

static int push(const char *name)
{
    printf("other push %s\n", name);
    return 0;
}

static nvtxRangeId_t start(const char *name)
{
    printf("other start %s\n", name);
    return 1000 + strlen(name);
}

static void end(nvtxRangeId_t id)
{
    printf("other end %d\n", (int)id);
}

static void *create(const char *name)
{
    return strdup(name);
}

static void *remember(void *domain, const char *text)
{
    (void)domain;
    return strdup(text);
}

static int domain_push(const char *domain, const nvtxEventAttributes_t *attributes)
{
    printf("other push %s in %s\n", attributes->message.ascii, domain ? domain : "none");
    return 0;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable slots;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &slots, NULL);
    *slots[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    *slots[NVTX_CBID_CORE_RangeStartA] = (NvtxFunctionPointer)start;
    *slots[NVTX_CBID_CORE_RangeEnd] = (NvtxFunctionPointer)end;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &slots, NULL);
    *slots[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create;
    *slots[NVTX_CBID_CORE2_DomainRegisterStringA] = (NvtxFunctionPointer)remember;
    *slots[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)domain_push;
    return 1;
}
