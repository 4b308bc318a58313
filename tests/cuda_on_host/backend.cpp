#include "sweep/cuda_backend.cu"
