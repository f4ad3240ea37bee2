// For libcu++, which would else find NVIDIA's header of this name.
#include "cuda_runtime.h"
