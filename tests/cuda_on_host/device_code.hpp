#pragma once

// Stands in for kernels/gpu/device/device_code.hpp. Threads run backwards, in a plain loop.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "cuda_on_host/box.hpp"
#include "cuda_on_host/segmented.hpp"
#include "formulas/grid.hpp"
#include "gpu/runtime.hpp"

namespace isoflop::kernels::gpu {

/// Makes a faulty card's results wrong by a thousandth.
template <class Body>
void spoil(const Body& body, std::uint32_t count, stand_in::Fault fault) {
  const auto scale = [](float* values, std::size_t size) {
    for (float& value : std::span(values, size)) value *= 1.001F;
  };
  if constexpr (requires { body.outputs; }) {
    if (fault == (body.solves.draws == 0 ? stand_in::Fault::wrong_points : stand_in::Fault::wrong_draws))
      scale(body.outputs[Field::best_loss], count);
  } else if constexpr (requires { body.cells; }) {
    if (fault == stand_in::Fault::wrong_cells)
      scale(body.cells, std::size_t{body.solves.count()} * body.solves.box.count[Box::size_axis]);
  }
}

template <class Body, class Kernel>
void enqueue(const Stream& stream, std::uint32_t count, const Kernel& kernel) {
  static_assert(std::is_trivially_copyable_v<Body> && sizeof(Body) <= 4096,
                "a kernel's arguments are copied, and limited to 4 KiB");
  check(count == 0 || count > 1U << 31 ? stand_in::Box::get().misuse("an empty or oversized launch")
                                       : stand_in::enqueue(stream.get(), kernel),
        "launching a kernel");
}

template <class Body>
void launch(const Stream& stream, std::uint32_t count, const Body& body) {
  enqueue<Body>(stream, count, [count, body](stand_in::Fault fault) {
    for (std::uint32_t thread = count; thread-- > 0;) body(thread);
    spoil(body, count, fault);
  });
}

#define ISOFLOP_IN_BLOCK inline
inline constexpr unsigned block_threads = 128;

template <class Body>
void launch_blocks(const Stream& stream, std::uint32_t count, const Body& body) {
  enqueue<Body>(stream, count, [count, body](stand_in::Fault /*fault*/) {
    for (std::uint32_t block = count; block-- > 0;) {
      typename Body::Shared shared;
      std::memset(&shared, 0xA5, sizeof shared);
      body(block, shared);
    }
  });
}

template <class Step>
void in_each_thread(const Step& step) {
  for (std::uint32_t thread = block_threads; thread-- > 0;) step(thread);
}

inline std::uint32_t count_up(std::uint32_t& count) { return count++; }
inline void lower_to(std::uint32_t& least, std::uint32_t value) { least = std::min(least, value); }
inline void raise_to(std::uint32_t& most, std::uint32_t value) { most = std::max(most, value); }

inline float4 load_four(const float* from) {
  if (reinterpret_cast<std::uintptr_t>(from) % 16 != 0) std::abort();
  return {from[0], from[1], from[2], from[3]};
}

}  // namespace isoflop::kernels::gpu
