#pragma once

#include <optional>

#include "cube/hdf5.hpp"
#include "cube/positions.hpp"

namespace isoflop {

/// A dataset that lies in its file as a plain array. Reading it there needs no lock, so threads can share a
/// slice whose every value is in a page of its own.
class Contiguous {
 public:
  /// Nothing, unless the dataset is stored in one piece, as values of this type.
  static std::optional<Contiguous> of(hid_t file, hid_t dataset, ValueType type);

  void read(const Positions& positions, std::span<double> to) const;

 private:
  Contiguous(int descriptor, std::uint64_t address, ValueType type)
      : descriptor_(descriptor), address_(address), type_(type) {}

  void read_block(std::span<const std::uint64_t> positions, std::vector<double>& buffer, double* to) const;

  int descriptor_;
  std::uint64_t address_;
  ValueType type_;
};

}  // namespace isoflop
