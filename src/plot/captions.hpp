#pragma once

// How pictures and pages name a cube's axes and variables: in words, with units.

#include "cube/cube.hpp"

namespace isoflop::plot {

struct Caption {
  std::string words;  ///< "Best model size"
  std::string units;
  double factor = 1;  ///< From the stored values to those units.

  /// "Best model size (parameters)"
  [[nodiscard]] std::string title() const;
};

std::string capitalised(std::string text);
/// "unique tokens"
std::string in_words(std::string_view name);

Caption caption_of(const Coordinate& coordinate);
Caption caption_of(const DataVariable& variable);
/// The same in dollars, if it is an amount of compute and there is a price.
std::optional<Caption> in_dollars(const Caption& caption, const Economics& economics);
/// The same in days, if there is a number of GPUs.
std::optional<Caption> in_days(const Caption& caption, const Economics& economics);

/// As it is shown beside a picture: "70B", "$2.5M", "80GB".
std::string shown_quantity(double value, std::string_view units, int digits);
/// To three digits, or a loss to four decimals: "319B parameters".
std::string shown_with_units(double value, std::string_view units);
std::string shown_label(const Coordinate& coordinate, std::size_t index);
/// "token cap, unreliable"
std::string status_words(int bits);
/// One label, where there is no axis to name it: "4T unique tokens".
std::string label_phrase(const Coordinate& coordinate, std::size_t index);

/// The same for a label that is held. Requests count the tokens that they serve, not those that cost as much.
std::string held_phrase(const Coordinate& coordinate, std::size_t index, const Study& study);
/// Whether a label is only a default, or says again what another does.
bool goes_unsaid(const Coordinate& coordinate, const Cube& cube);

/// Days, GPUs or dollars stand in for compute where the cube has them.
const Coordinate& shown_along(const Schema& schema, int dimension);

}  // namespace isoflop::plot
