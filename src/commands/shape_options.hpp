#pragma once

// What `shape` and `plan` with a shape both do.

#include "commands/command.hpp"
#include "report/shape_report.hpp"

namespace isoflop {

const Options& shape_options();
ShapeOptions shape_options_of(const Request& request);

/// A remark, if the shape is over 1% from the size that was wanted.
ShapeReport shape_report(const Decoder& decoder, std::optional<double> wanted, const ShapeOptions& options);

/// Writes any `output`, and returns whether that took the place of the report.
bool write_config(const ShapeReport& shape, const Invocation& invocation,
                  std::span<const std::filesystem::path> inputs);

}  // namespace isoflop
