#pragma once

// What `fit` and `suggest` both take.

#include "commands/command.hpp"
#include "isoflop/fit.hpp"

namespace isoflop {

/// How to read the table, and which law to fit to it.
const Options& law_fit_options();
FitOptions fit_options_of(const Request& request);
/// From the invocation's files or its sheet, with a note of what was left out.
Runs runs_of(const Invocation& invocation, const FitOptions& fit);

}  // namespace isoflop
