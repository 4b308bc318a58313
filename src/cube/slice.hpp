#pragma once

#include "base/messages.hpp"
#include "cube/cube.hpp"

namespace isoflop {

/// The part of a cube that a user chose.
class Slice {
 public:
  /// Each of `choices` is axis=label, which takes the nearest, or axis=low:high.
  Slice(const Schema& schema, const std::vector<std::string>& choices, Mention asker = option("at"));

  [[nodiscard]] const Selection& selection() const { return selection_; }
  /// The indices that are selected along a dimension, in the file's order.
  [[nodiscard]] const std::vector<std::uint32_t>& operator[](int dimension) const {
    return selection_[dimension];
  }
  void set(int dimension, std::vector<std::uint32_t> indices) { selection_[dimension] = std::move(indices); }
  /// Keeps at most about `most` indices, evenly spread, with both ends.
  void thin(int dimension, std::size_t most);
  /// Puts each dimension in the order of its labels, whatever the file's.
  void sort();
  /// How many of a coordinate's labels are selected; 0 if there is no such coordinate.
  [[nodiscard]] std::size_t count(std::string_view coordinate) const;
  /// Refuses a choice along a dimension that none of these variables has.
  void require_effect_on(std::span<const DataVariable* const> variables) const;

  /// Where a nearest label was taken.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  void choose(const Coordinate& coordinate, std::string_view name, std::string_view value);

  const Schema* schema_;
  Selection selection_;
  std::vector<std::string> notes_;
};

/// In any letter case, and with dashes or underscores. They throw InputError if there is none.
const Coordinate& coordinate_named(const Schema& schema, std::string_view name);
const DataVariable& variable_named(const Schema& schema, std::string_view name);

bool has_dimension(const DataVariable& variable, int dimension);
/// Whether a coordinate labels a variable's values.
bool applies_to(const Coordinate& coordinate, const DataVariable& variable);

/// A number as people write that kind of quantity: 70B parameters, 1e25 FLOP.
std::string format_quantity(double value, std::string_view units, int digits = 4);
std::string label_text(const Coordinate& coordinate, std::size_t index, int digits = 4);

}  // namespace isoflop
