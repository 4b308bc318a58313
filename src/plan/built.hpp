#pragma once

#include "isoflop/plan.hpp"
#include "isoflop/shape.hpp"

namespace isoflop {

/// A plan's size as a shape, and the same scenario at the size that the shape has.
struct Built {
  Decoder decoder;
  Solution solution;
};

bool is_mixture(const Solution& solution);

/// The options must count parameters as the law does. Nothing if the plan is infeasible, or is a mixture of
/// experts.
std::optional<Built> build(const Study& study, const Law& law, const Solution& best, ShapeOptions options);

}  // namespace isoflop
