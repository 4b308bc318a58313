#pragma once

// What the reference says that a cube's variables hold.

#include "reference/reference.hpp"
#include "sweep/layout.hpp"

namespace isoflop {

reference::Case case_at(const Layout& layout, std::size_t law, const Index& index);

/// One scenario, solved under one set of constants.
struct Expected {
  reference::Case problem;
  reference::Optimum optimum;
  double regret = not_a_number;

  explicit Expected(const reference::Case& solved) : problem(solved), optimum(solved.solve()) {}
  /// Any field but feasible_share and the landscapes.
  [[nodiscard]] double value(Field field, double within) const;
};

/// The same scenario under each of the law's draws.
std::vector<Expected> expected_draws(const Layout& layout, std::size_t law, const Expected& point);
/// A variable's value in each of its layers.
std::vector<double> expected_values(const Study& study, const Variable& variable, const Expected& point,
                                    const std::vector<Expected>& draws);

}  // namespace isoflop
