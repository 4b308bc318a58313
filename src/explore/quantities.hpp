#pragma once

#include "base/json.hpp"
#include "plot/captions.hpp"

namespace isoflop::explore {

/// What the page can map: a variable as it is stored, or in dollars.
struct Quantity {
  std::string name;
  const DataVariable* variable;
  plot::Caption caption;

  [[nodiscard]] Json json() const;
};

/// They refer to the variables.
std::vector<Quantity> quantities_of(std::span<const DataVariable> variables, const Economics& economics);

/// The status and the extrapolation of each selected scenario, as bits.
Values marks_of(const Cube& cube, const Selection& selection);

}  // namespace isoflop::explore
