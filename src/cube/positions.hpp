#pragma once

#include "base/blocks.hpp"
#include "cube/cube.hpp"

namespace isoflop {

/// Where the selected values of a variable lie among all of its values.
class Positions {
 public:
  Positions(const Schema& schema, const DataVariable& variable, const Selection& selection) {
    std::uint64_t stride = 1;
    for (std::size_t i = variable.dimensions.size(); i-- > 0;) {
      const int dimension = variable.dimensions[i];
      dimensions_.insert(dimensions_.begin(), {selection[dimension], stride});
      stride *= schema.dimensions[dimension].length;
    }
  }

  /// Those of the selected values from `first` on.
  void fill(std::uint64_t first, std::span<std::uint64_t> positions) const {
    std::vector<std::uint32_t> counts(dimensions_.size());
    std::vector<std::uint32_t> place(dimensions_.size());
    for (std::size_t i = counts.size(); i-- > 0; first /= counts[i]) {
      counts[i] = static_cast<std::uint32_t>(dimensions_[i].indices.size());
      place[i] = static_cast<std::uint32_t>(first % counts[i]);
    }
    // The sum over the dimensions before each, so that a step recomputes only what it changed.
    std::vector<std::uint64_t> sums(counts.size() + 1);
    int changed = 0;
    for (std::uint64_t& position : positions) {
      for (auto i = static_cast<std::size_t>(changed); i < counts.size(); ++i)
        sums[i + 1] = sums[i] + (dimensions_[i].indices[place[i]] * dimensions_[i].stride);
      position = sums.back();
      changed = next_index(place, counts);
    }
  }

 private:
  struct Along {
    std::span<const std::uint32_t> indices;
    std::uint64_t stride;
  };
  std::vector<Along> dimensions_;
};

}  // namespace isoflop
