#pragma once

// The model in plain double precision, written as docs/model.md prints it. It is the deliberate twin of
// kernels/formulas, and is useful only for as long as it shares no code with them.

#include <span>

#include "isoflop/law.hpp"

namespace isoflop::reference {

struct Run {
  double params = not_a_number;
  double tokens = not_a_number;
  double objective = infinity;  ///< Loss for a budget, FLOP for a target; inf if infeasible.
  std::size_t combination = 0;  ///< Of the law's choices.

  [[nodiscard]] bool feasible() const { return objective < infinity; }
};

struct Optimum : Run {
  double loss = not_a_number;
  int status = status::infeasible;
  double growth_gain = 0;  ///< The share of the least loss that 1% more parameters would save.
  bool has_rival = false;  ///< Another local optimum is within 1e-6 of it.
};

/// One scenario under one law.
struct Case {
  Constants law;
  Question question;
  Scenario scenario;
  double aspect;
  Interval ends;                   ///< Of the sizes.
  std::span<const double> listed;  ///< If empty, any size between the ends may be chosen.
  const Law* searched = nullptr;   ///< The law, unless it is of the chinchilla family.
  double bytes_per_param = 2;
  bool training_only = false;   ///< The budget does not cover serving, which still shapes the answer.
  double hint = 0;              ///< A size that is also worth trying.
  std::size_t combination = 0;  ///< Of the choices, for the next four.

  [[nodiscard]] double loss(double params, double tokens) const;
  /// To train on one token.
  [[nodiscard]] double flop_per_token(double params) const;
  [[nodiscard]] double serving_flop(double params) const;
  [[nodiscard]] double total_params(double params) const;
  [[nodiscard]] double attention_factor(double params) const;
  [[nodiscard]] double most_params() const { return scenario.max_memory / bytes_per_param; }
  [[nodiscard]] std::size_t combinations() const;
  [[nodiscard]] double token_cap() const;
  /// A size, trained as the question dictates.
  [[nodiscard]] Run run(double params) const;
  /// Its size and tokens are within that share of the optimum's, or to the last bit.
  [[nodiscard]] Optimum solve(double resolution = 0) const;
  [[nodiscard]] Optimum solve_within_training() const;
  /// One end of the sizes that are `within` of the optimum, in loss or as a share of its cost.
  [[nodiscard]] double end_of_band(const Optimum& optimum, double within, bool within_is_loss,
                                   bool upward) const;
  /// A cost, less the least cost of reaching a loss with so many unique tokens; never negative.
  [[nodiscard]] double waste(double cost, double loss, double unique_tokens) const;
  /// The least budget whose answer is on the token cap; NaN if there is none.
  [[nodiscard]] double data_wall() const;
  [[nodiscard]] double training_of(const Run& run) const;
  [[nodiscard]] double cost_of(const Run& run) const;
  /// The status bits that follow from a run's size and tokens.
  [[nodiscard]] int status_of(const Run& run) const;
};

/// Unlimited fresh data, with no budget or bounds: enough for Case::loss.
Case fresh_case(const Constants& constants, const Law* searched = nullptr);

/// A model's loss on fresh data. NaN tokens are those for which its size is compute-optimal.
double matched_loss(const Case& fresh, double params, double tokens);

/// NumPy's default quantile of sorted values; NaN if there are none.
double quantile(std::span<const double> sorted, double fraction);

}  // namespace isoflop::reference
