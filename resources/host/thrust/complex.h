// Host code gets the same stand-in as device code.
#include "../../include/thrust/complex.h"
