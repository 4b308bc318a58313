#pragma once

#include <atomic>
#include <cstdint>

namespace isoflop::kernels::gpu {

/// A test sets this to make a later launch fail; it is otherwise negative.
inline std::atomic<std::int64_t> launches_until_failure = -1;

}  // namespace isoflop::kernels::gpu
