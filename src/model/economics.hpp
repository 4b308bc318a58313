#pragma once

// Turns hardware, time, money and traffic into FLOP, and back.

#include <optional>
#include <string>

#include "model/options.hpp"

namespace isoflop {

struct Hardware {
  std::string name;
  double peak = 0;  ///< FLOP/s
  double mfu = 0;
  std::optional<double> price;  ///< Dollars per GPU-hour.

  [[nodiscard]] double flop_per_hour() const { return peak * mfu * 3600; }
};

struct Traffic {
  double tokens = 0;
  /// As many tokens as would cost the same at training's cost per FLOP. This makes a dollar problem a FLOP
  /// problem.
  double weighted_tokens = 0;
  /// Training's price over serving's.
  double hours_per_training_hour = 1;
};

struct Economics {
  explicit Economics(const Flags& flags);

  std::optional<Hardware> hardware;
  std::optional<Traffic> traffic;  ///< Set by --requests.
};

struct HardwareBudget {
  Axis compute;
  BudgetLabel label;
};
/// The budget that --days or --dollars gives.
HardwareBudget budget_of(const Flags& flags, const Hardware& hardware);

/// The largest size whose weights fit in --max-memory; inf without it.
double largest_fitting_size(const Flags& flags);

}  // namespace isoflop
