#include "cube/contiguous.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/threads.hpp"
#include "solver/layout.hpp"

namespace isoflop {
namespace {

/// Copying this much costs about as much as another system call.
constexpr std::uint64_t widest_gap_bytes = 2048;
constexpr std::uint64_t longest_read_bytes = 1 << 16;

}  // namespace

std::optional<Contiguous> Contiguous::of(hid_t file, hid_t dataset, ValueType type) {
  const haddr_t address = H5Dget_offset(dataset);
  if (address == HADDR_UNDEF || H5Tequal(hdf5::Handle(H5Dget_type(dataset)), hdf5::native_type(type)) <= 0)
    return std::nullopt;
  void* descriptor = nullptr;
  hdf5::check(H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor));
  return Contiguous(*static_cast<int*>(descriptor), address, type);
}

void Contiguous::read_block(std::span<const std::uint64_t> positions, std::vector<double>& buffer,
                            double* to) const {
  const std::size_t size = bytes_of(type_);
  const std::uint64_t widest_gap = widest_gap_bytes / size;
  const std::uint64_t longest_read = longest_read_bytes / size;
  for (std::size_t first = 0, end = 0; first < positions.size(); first = end) {
    std::uint64_t low = positions[first];
    std::uint64_t high = low;
    for (; end < positions.size(); ++end) {
      const std::uint64_t next = positions[end];
      if (next + widest_gap < low || next > high + widest_gap ||
          std::max(high, next) - std::min(low, next) >= longest_read)
        break;
      low = std::min(low, next);
      high = std::max(high, next);
    }
    const std::size_t bytes = (high - low + 1) * size;
    if (pread(descriptor_, buffer.data(), bytes, static_cast<off_t>(address_ + (low * size))) !=
        static_cast<ssize_t>(bytes))
      throw hdf5::Error("some of its values cannot be read");
    with_values(type_, buffer.data(), [&](const auto* stored) {
      for (std::size_t i = first; i < end; ++i) to[i] = stored[positions[i] - low];
    });
  }
}

void Contiguous::read(const Positions& positions, std::span<double> to) const {
  constexpr std::size_t block = 1 << 14;
  run_tasks(thread_count(), (to.size() + block - 1) / block, [&] {
    return [&, wanted = std::vector<std::uint64_t>(),
            buffer = std::vector<double>(longest_read_bytes / sizeof(double))](std::uint64_t number) mutable {
      const std::size_t first = number * block;
      wanted.resize(std::min(block, to.size() - first));
      positions.fill(first, wanted);
      read_block(wanted, buffer, &to[first]);
    };
  });
}

}  // namespace isoflop
