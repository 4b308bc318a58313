#pragma once

#include "explore/quantities.hpp"
#include "explore/state.hpp"

namespace isoflop::explore {

/// The page's sliders, boxes and lists for a state whose map has been chosen.
Json controls_of(const State& state, std::span<const Quantity> quantities);

}  // namespace isoflop::explore
