#pragma once

#include "isoflop/runs.hpp"
#include "model/evaluator.hpp"

namespace isoflop {

/// A run, but for how large it is.
struct Style {
  double ratio;   ///< Tokens per parameter.
  double epochs;  ///< 1 is fresh data.
  std::size_t combination;
};

/// The runs that may be suggested. It refers to the law, and is for one thread.
class RunSpace {
 public:
  RunSpace(const Law& law, double least_params, Interval ratios, double most_epochs)
      : law_(law), evaluator_(law), least_params_(least_params), ratios_(ratios), most_epochs_(most_epochs) {}

  [[nodiscard]] Style bounded(Style style) const;
  [[nodiscard]] bool repeats() const { return most_epochs_ > 1; }
  /// With its compute and its loss.
  Run run(const Style& style, double params);
  Run smallest(const Style& style) { return run(style, least_params_); }
  /// The run that costs about this much, which must pay for the smallest.
  Run costing(const Style& style, double compute);
  /// To three digits, and no dearer.
  Run rounded(const Style& style, const Run& exact);

  /// A grid over the styles, each at sizes from the smallest to what this much pays for.
  std::vector<std::pair<Style, Run>> grid(double compute);

 private:
  Run run(const Style& style, const Model& model);

  const Law& law_;
  Evaluator evaluator_;
  double least_params_;
  Interval ratios_;
  double most_epochs_;
};

}  // namespace isoflop
