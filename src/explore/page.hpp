#pragma once

#include <span>

#include "base/json.hpp"
#include "isoflop/schema.hpp"

namespace isoflop::explore {

/// Throws std::runtime_error if this build has no explorer.
void require_explorer();

/// One self-contained document, which starts from this description.
std::string page_with(Json start);

/// Values as the page takes them: packed, with a stride for each dimension. Small whole numbers take a byte.
Json packed(std::span<const double> values, const std::vector<std::size_t>& strides, ValueType type);

}  // namespace isoflop::explore
