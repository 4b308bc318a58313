#pragma once

#include <functional>

#include "base/csv_text.hpp"
#include "cube/slice.hpp"

namespace isoflop {

/// Streams a slice as a tidy table, with a column for each axis and variable. Variables that lack one of
/// the table's axes repeat along it. Quantiles and draws cannot share a table.
void export_table(const Cube& cube, const Slice& slice, const std::vector<const DataVariable*>& variables,
                  TableFormat format, unsigned threads, const std::function<void(std::string_view)>& write);

}  // namespace isoflop
