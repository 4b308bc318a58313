#include "cube/chunk.hpp"

#include <libdeflate.h>

#include <cstring>
#include <memory>
#include <new>
#include <vector>

namespace isoflop {
namespace {

std::span<const std::byte> padded(const ChunkValues& chunk) {
  const std::size_t run = chunk.per_layer * chunk.element_bytes;
  const std::size_t stride = chunk.per_chunk_layer * chunk.element_bytes;
  if (run == stride) return {chunk.values, chunk.layers * run};
  thread_local std::vector<std::byte> bytes;
  bytes.assign(chunk.layers * stride, std::byte{0});
  for (std::size_t layer = 0; layer < chunk.layers; ++layer)
    std::memcpy(&bytes[layer * stride], chunk.values + (layer * run), run);
  return bytes;
}

/// Every float's first byte, then every second, and so on.
std::span<const std::byte> shuffled(std::span<const std::byte> floats) {
  thread_local std::vector<std::byte> bytes;
  bytes.resize(floats.size());
  const std::size_t count = floats.size() / sizeof(float);
  const std::byte* __restrict from = floats.data();
  std::byte* __restrict to = bytes.data();
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t plane = 0; plane < sizeof(float); ++plane)
      to[(plane * count) + i] = from[(i * sizeof(float)) + plane];
  }
  return bytes;
}

std::span<const std::byte> deflated(std::span<const std::byte> plain) {
  thread_local const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(deflate_level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  thread_local std::vector<std::byte> bytes;
  bytes.resize(libdeflate_zlib_compress_bound(compressor.get(), plain.size()));
  return {bytes.data(),
          libdeflate_zlib_compress(compressor.get(), plain.data(), plain.size(), bytes.data(), bytes.size())};
}

}  // namespace

std::span<const std::byte> encode_chunk(const ChunkValues& chunk, bool compress) {
  const std::span<const std::byte> plain = padded(chunk);
  if (!compress) return plain;
  return deflated(chunk.element_bytes == sizeof(float) ? shuffled(plain) : plain);
}

}  // namespace isoflop
