#pragma once

#include <cstdint>
#include <optional>

#include <array>

#include "isoflop/law.hpp"
#include "isoflop/runs.hpp"

namespace isoflop {

/// The families, and ludziejewski's loss with experts = total over active parameters, which is a formula.
enum class FitKind : std::uint8_t { chinchilla, overfit, formula, moe };
inline constexpr std::array fit_kind_names{"chinchilla", "overfit", "formula", "moe"};

struct FitOptions {
  /// Gives every constant that is not fitted. Of minima that fit nearly as well, the one that it leads to is
  /// taken.
  std::optional<Law> start;
  std::map<std::string, double> fixed;  ///< Constants to hold, by name. NaN keeps the start's value.
  bool tie_exponents = false;
  bool free_gamma = false;
  double delta = 1e-3;  ///< Of the Huber loss; inf gives least squares.
  std::size_t bootstrap = 4000;
  std::uint64_t seed = 0;
  unsigned threads = 0;
  double compute = 1e25;            ///< The budget at which allocations are reported.
  bool raw_residuals = false;       ///< Fits the loss itself, rather than its logarithm.
  std::optional<FitKind> family{};  ///< The start's if absent, or else chosen from the runs.
  bool free_powers = false;         ///< Of the overfit family.
};

/// How far past its runs a fit can be trusted.
struct Trust {
  double factor = 1;    ///< Over the largest run.
  std::string verdict;  ///< One line, with the reason.
};

/// A fitted number. Without a bootstrap, all but the value are NaN.
struct Estimate {
  std::string name;
  double value = not_a_number;
  double standard_error = not_a_number;
  Interval interval{not_a_number, not_a_number};  ///< The central 95% of the resamples.
};

/// How well the largest runs are predicted by a fit to the rest. Errors are shares of the loss.
struct HeldOut {
  std::size_t rows = 0;
  double least_compute = 0;
  double mean_error = 0;  ///< Signed: above 0, the law is pessimistic.
  double worst_error = 0;
  double reach = 1;  ///< Their typical compute, over that of the largest run that was kept.
};

struct Outlier {
  Run run;
  double predicted = 0;
};

struct LawFit {
  Law law;
  double objective = 0;
  double delta = 0;
  std::uint64_t seed = 0;
  /// The fitted constants, then size_exponent unless it is a formula, and best_params and best_tokens at
  /// FitOptions::compute.
  std::vector<Estimate> estimates;
  std::optional<HeldOut> held_out;
  std::vector<Outlier> worst;
  double best_params_without_worst = not_a_number;
  std::vector<std::string> notes;
  bool raw_residuals = false;
  Trust trust;
  FitKind family = FitKind::chinchilla;
  std::vector<double> predicted;  ///< The loss of each run under the law.
};

/// Minimises the summed Huber loss of log residuals. Throws InputError if the runs cannot identify the law.
LawFit fit_law(const Runs& runs, const FitOptions& options = {});

/// A law file with every digit, its provenance and its draws.
std::string law_file_text(const LawFit& fit, const Runs& runs);
void write_law(const LawFit& fit, const Runs& runs, const std::filesystem::path& path, bool force = false);

/// One budget's runs, and their parabola: loss = least + curvature · ln²(size / best size).
struct BudgetProfile {
  std::vector<Run> runs;
  double curvature = 0;
};

/// Power laws of size and tokens in compute, through the best run at each budget.
struct AllocationFit {
  /// size_exponent, size_coefficient, token_exponent, token_coefficient, best_params and best_tokens.
  std::vector<Estimate> estimates;
  std::vector<Run> optima;  ///< Their compute is 6ND.
  std::vector<std::string> notes;
  Trust trust;
  std::vector<BudgetProfile> profiles{};  ///< One for each optimum, from the isoflop method.
};

/// A parabola per budget. Budgets within `tolerance` of each other, as a share, count as one.
AllocationFit fit_isoflop(const Runs& runs, const FitOptions& options = {}, double tolerance = 0.05);
/// The lower envelope of training curves.
AllocationFit fit_envelope(const Runs& runs, const FitOptions& options = {});

struct PowerFit {
  /// floor, coefficient and exponent of loss = floor + coefficient / x^exponent; then `loss` at the point
  /// asked for; then, if the runs have sizes and tokens, the allocation that they themselves follow.
  std::vector<Estimate> estimates;
  double objective = 0;
  std::vector<std::string> notes;
  Trust trust;
};

/// Loss against one of Run::params, Run::tokens and Run::compute. `at` may be NaN.
PowerFit fit_power(const Runs& runs, double Run::* against, bool with_floor, double at,
                   const FitOptions& options = {});

/// The estimate of that name, which must exist.
const Estimate& estimate_named(const std::vector<Estimate>& estimates, const std::string& name);

}  // namespace isoflop
