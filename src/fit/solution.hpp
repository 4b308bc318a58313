#pragma once

// From runs and options to a family, and to the constants that fit best.

#include "fit/optimiser.hpp"

namespace isoflop {

struct FitSolution {
  FitShape shape;
  std::vector<Run> rows;        ///< With a value for each of the family's choices.
  std::vector<Minimum> minima;  ///< The law's own, then its rivals.
  std::vector<std::string> notes;
  FitKind kind = FitKind::chinchilla;
};

/// The runs cannot identify the law.
class Unidentified : public InputError {
 public:
  Unidentified(const std::string& fault, FitSolution tried);

  /// Its one minimum is its start.
  std::shared_ptr<const FitSolution> attempt;
};

/// Throws Unidentified, or another InputError, if the runs cannot identify the law.
FitSolution solve_fit(const Runs& runs, const FitOptions& options);

}  // namespace isoflop
