#pragma once

// Turns hardware, time, money and traffic into FLOP.

#include "model/request.hpp"

namespace isoflop {

Economics economics_of(const Request& request);

/// What `gpu` takes, besides a rate.
std::vector<std::string> accelerator_names();

struct HardwareBudget {
  Axis compute;
  BudgetLabel label;
};
/// The budget that days or dollars give.
HardwareBudget budget_of(const Request& request, const Hardware& hardware);

/// In bytes; inf if it is not given.
Axis memory_of(const Request& request);

}  // namespace isoflop
