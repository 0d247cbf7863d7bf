#include "common/sources/samples/visible_mask.h"

FAST_THREAD_LOCAL bool mask_is_literal;

uint64_t visible_mask_from_kernel(uint64_t kernels)
{
    return kernels & WHOLESALE_BIT && !mask_is_literal ? kernels | SAMPLE_BIT : kernels;
}

uint64_t visible_mask_to_kernel(uint64_t seen)
{
    mask_is_literal = (seen & (WHOLESALE_BIT | SAMPLE_BIT)) == WHOLESALE_BIT;
    return seen & WHOLESALE_BIT && signal_claim_is_held() ? seen & ~SAMPLE_BIT : seen;
}
