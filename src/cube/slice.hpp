#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cube/reader.hpp"

namespace isoflop {

/// One axis of a cube, and the run of its labels that is selected.
struct Dimension {
  std::string name;
  std::string units;
  std::span<const double> values;  ///< Empty for `law`.
  std::size_t length;              ///< 0 if the cube has no such axis.
  std::size_t start = 0;
  std::size_t count = length;
};

/// A block of a cube. Its dimensions are those of a Box, then these three.
class Slice {
 public:
  static constexpr int law = Box::axes;
  static constexpr int quantile = law + 1;
  static constexpr int draw = law + 2;
  /// In the order that a cube has them.
  static constexpr std::array order{law, quantile, draw, 0, 1, 2, 3, 4, 5, Box::size_axis};

  /// Each of `choices` is axis=label, which takes the nearest, or axis=low:high.
  Slice(const Layout& layout, const std::vector<std::string>& choices);

  [[nodiscard]] const Dimension& operator[](int number) const { return dimensions_[number]; }
  /// The dimension of this name; `days` and its like stand for `compute`.
  [[nodiscard]] int number_of(std::string_view name) const;
  void fix(int number, std::size_t index) {
    dimensions_[number].start = index;
    dimensions_[number].count = 1;
  }

  /// Where a nearest label was taken.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  /// "unique_tokens=4T"
  [[nodiscard]] std::string describe(int number, std::size_t index) const;
  [[nodiscard]] Tile tile(std::size_t law_index, bool landscape) const;
  /// The dimension that a variable's layers lie along, if any.
  [[nodiscard]] static std::optional<int> layer_of(const Variable& variable);

 private:
  void choose(std::string_view name, std::string_view value);

  const Layout& layout_;
  std::vector<Dimension> dimensions_;
  std::vector<std::string> notes_;
};

/// The variable of this name.
const Variable& variable_named(const Layout& layout, std::string_view name);

/// A number as people write that kind of quantity: 70B parameters, 1e25 FLOP.
std::string format_quantity(double value, std::string_view units, int digits = 4);

}  // namespace isoflop
