// Host code needs only the element types of the fragments.
#include "cuda_bf16.h"
#include "cuda_fp16.h"
