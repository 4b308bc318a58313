#pragma once

#include "isoflop/verify.hpp"
#include "sweep/layout.hpp"

namespace isoflop {

/// Compares the scenario or cell at a position of a tile with the reference. Its draws cost as much to
/// check as thousands of scenarios, so they can be left out.
void check_value(const TileData& data, std::size_t position, bool with_draws, Verdict& verdict);

/// The corners of the whole grid that lie in a tile.
std::vector<Index> corners_in(const Layout& layout, const Tile& tile);

/// A position in a tile that looks random, and is the same on every run.
std::size_t sampled_position(const Tile& tile, std::uint64_t number);

}  // namespace isoflop
