#pragma once

// Which runs to do next.

#include "isoflop/fit.hpp"

namespace isoflop {

struct SuggestOptions {
  double spend = 0;          ///< FLOP, for all the runs together.
  std::size_t runs = 0;      ///< If 0, six, or more if the law needs them. Fewer if the spend is too small.
  Interval ratios{5, 1000};  ///< Tokens per parameter.
  double unique_tokens = infinity;  ///< Of the target, whose budget is FitOptions::compute.
  double max_epochs = infinity;
};

struct Suggestion {
  std::vector<Run> runs;  ///< With their predicted losses, the cheapest first.
  bool repeats = false;   ///< The runs have unique tokens.
  Law law;                ///< The fit, or the start if the runs cannot identify one.
  FitKind family = FitKind::chinchilla;
  double spent = 0;
  double best_params = 0;
  double noise = 0;  ///< Of ln(loss).
  /// Standard errors of ln(best size). The first is inf if the runs cannot identify the law.
  double error_before = 0;
  double error_after = 0;
  std::vector<std::string> notes;
};

/// The runs that most narrow the best size, under the law linearised at its fit.
Suggestion suggest_runs(const Runs& runs, const SuggestOptions& options, const FitOptions& fit = {});

}  // namespace isoflop
