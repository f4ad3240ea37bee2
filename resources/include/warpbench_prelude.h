// What nvcc makes available without any #include, and NVRTC does not.
#pragma once
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <sys/types.h>
