#pragma once

// The explorer on scenarios that are solved as it asks for them.

#include "explore/site.hpp"
#include "explore/state.hpp"

namespace isoflop::explore {

/// It starts from the request's scenario, or the middle of its axes, and offers its laws beside the built-in
/// ones.
Site live_site(Request request);

/// The completed state, its controls and its map.
Json map_of(State state);
/// The report, the loss or cost over size, and the matching command and call.
Json scenario_of(const State& state);

}  // namespace isoflop::explore
