#pragma once

#include "table/table.hpp"

namespace isoflop {

/// Fills in what a table leaves implicit: the third of size, tokens and compute, and which rows are
/// checkpoints of one run. Rejects numbers that cannot be in the right units.
void complete_runs(const Table& table, const TableOptions& options, Runs& runs);

}  // namespace isoflop
