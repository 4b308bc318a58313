#pragma once

// The explorer on a cube's stored values.

#include "cube/slice.hpp"
#include "explore/site.hpp"

namespace isoflop::explore {

/// A page that asks for each slice as it needs it. It refers to the cube, whose `file` it names in commands.
Site site_of(const Cube& cube, Slice slice, const std::string& file,
             const std::function<void(const std::string&)>& note);

/// A page that holds the whole slice.
std::string page_of(const Cube& cube, Slice slice, const std::string& file);
/// Throws InputError, with a remedy, if values of this many bytes would make too large a page.
void require_room_in_page(double bytes, const std::string& remedy);

}  // namespace isoflop::explore
