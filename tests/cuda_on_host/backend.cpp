#include "sweep/cuda_backend.cu"  // NOLINT(bugprone-suspicious-include)
