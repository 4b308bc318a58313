#pragma once

#include "isoflop/schema.hpp"
#include "isoflop/study.hpp"

namespace isoflop {

/// Some indices along each of a schema's dimensions.
using Selection = std::vector<std::vector<std::uint32_t>>;

/// A variable's values at a selection.
struct Values {
  std::vector<double> values;
  std::vector<std::size_t> strides;  ///< For each dimension of the schema; 0 if the variable lacks it.

  /// `places` count within the selection.
  [[nodiscard]] std::size_t position_of(std::span<const std::uint32_t> places) const {
    std::size_t position = 0;
    for (std::size_t dimension = 0; dimension < places.size(); ++dimension)
      position += places[dimension] * strides[dimension];
    return position;
  }
  [[nodiscard]] double at(std::span<const std::uint32_t> places) const { return values[position_of(places)]; }
};

/// The results of a sweep, in a file or in memory.
class Cube {
 public:
  Cube() = default;
  Cube(const Cube&) = delete;
  Cube& operator=(const Cube&) = delete;
  virtual ~Cube() = default;

  [[nodiscard]] virtual const Schema& schema() const = 0;
  /// What was swept. A file may have been cut or joined since, so only the schema says what it holds.
  [[nodiscard]] virtual const Study& study() const = 0;
  /// May be called from several threads.
  [[nodiscard]] virtual Values read(const DataVariable& variable, const Selection& selection) const = 0;
};

/// Zeros, laid out as that variable's values would be.
inline Values blank_values(const DataVariable& variable, const Selection& selection) {
  Values blank{{}, std::vector<std::size_t>(selection.size())};
  std::size_t size = 1;
  for (std::size_t i = variable.dimensions.size(); i-- > 0; size *= selection[variable.dimensions[i]].size())
    blank.strides[variable.dimensions[i]] = size;
  blank.values.resize(size);
  return blank;
}

}  // namespace isoflop
