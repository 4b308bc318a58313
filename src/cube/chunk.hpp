#pragma once

#include <cstddef>
#include <span>

namespace isoflop {

/// After the shuffle, higher levels take several times as long to save a few percent.
inline constexpr int deflate_level = 1;

/// One variable of one tile. A tile at the edge of the cube has fewer values in a layer than its chunk.
struct ChunkValues {
  const std::byte* values;
  std::size_t element_bytes;
  std::size_t layers;
  std::size_t per_layer;
  std::size_t per_chunk_layer;
};

/// The bytes that HDF5's own shuffle and deflate filters would accept. They last until this thread's next
/// call.
std::span<const std::byte> encode_chunk(const ChunkValues& chunk, bool compress);

}  // namespace isoflop
