#pragma once

// What the reference says that a cube's variables hold.

#include <map>

#include "reference/reference.hpp"
#include "solver/layout.hpp"

namespace isoflop {

reference::Case case_of(const Study& study, const Law& law, const Constants& constants, const Row& row);
reference::Case case_at(const Layout& layout, std::size_t law, const Index& index);

/// One scenario, solved under one set of constants.
struct Expected {
  reference::Case problem;
  reference::Optimum optimum;
  double regret = not_a_number;
  double regret_compute = not_a_number;

  explicit Expected(reference::Case solved, double resolution = 0)
      : problem(std::move(solved)), optimum(problem.solve(resolution)) {
    problem.combination = optimum.combination;
  }
  /// Any field but feasible_share and the landscapes.
  [[nodiscard]] double value(Field field, const Study& study) const;
};

/// One scenario under a law, and under its draws once those are asked for.
class ExpectedAnswers {
 public:
  /// A brute-force search also tries the size `hint`, so that a valley too narrow for it is not held against
  /// the kernels. `resolution` is as in Case::solve().
  ExpectedAnswers(const Study& study, const Law& law, const Variant& variant, const Row& row, double hint = 0,
                  double resolution = 0);

  [[nodiscard]] const Expected& point() const { return point_; }
  /// The solves that a value comes from. `label` is its quantile or the number of its draw.
  std::span<const Expected> sources(Meaning meaning, double label);
  double value(Meaning meaning, double label);

 private:
  const std::vector<Expected>& draws();

  const Study& study_;
  const Law& law_;
  Variant variant_;
  double resolution_;
  Expected point_;
  std::vector<Expected> draws_;
  std::map<Field, std::vector<double>> sorted_;
};

}  // namespace isoflop
