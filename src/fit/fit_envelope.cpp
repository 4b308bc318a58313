// Hoffmann et al. 2022's first approach.

#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "fit/allocation.hpp"

namespace isoflop {
namespace {

/// Where one curve passes one budget.
struct Crossing {
  double loss;
  double log_params;
  double log_tokens;
  std::size_t row;  ///< Any row of the curve, for its weight in a resample.
};

struct Budget {
  double log_compute;
  std::vector<Crossing> lowest;  ///< A resample has next to no chance of leaving out all of these.
};

constexpr std::size_t budget_count = 1500;
constexpr std::size_t crossings_kept = 24;

/// The rows with a group for each curve. Without run names, each size is a curve.
std::vector<Run> grouped_into_curves(std::vector<Run> rows) {
  if (Groups(rows).count < rows.size()) return rows;
  std::map<double, std::size_t> sizes;
  for (Run& run : rows)
    run.group = sizes.try_emplace(round_to_digits(run.params, 6), sizes.size() + 1).first->second;
  return rows;
}

std::vector<Budget> crossings_of(std::span<const Run> rows) {
  const Groups groups(rows);
  std::vector<std::vector<std::size_t>> curves(groups.count);
  for (std::size_t row = 0; row < rows.size(); ++row) curves[groups.of_row[row]].push_back(row);
  const auto [least, most] =
      std::ranges::minmax(column_of(rows, [](const Run& run) { return std::log(run.compute); }));
  const double step = (most - least) / (budget_count - 1);
  std::vector<Budget> budgets(step > 0 ? budget_count : 0);
  for (std::size_t i = 0; i < budgets.size(); ++i)
    budgets[i].log_compute = least + (step * static_cast<double>(i));

  for (std::vector<std::size_t>& curve : curves) {
    std::ranges::stable_sort(curve, {}, [&](std::size_t row) { return rows[row].compute; });
    for (std::size_t i = 1; i < curve.size(); ++i) {
      const Run& from = rows[curve[i - 1]];
      const Run& to = rows[curve[i]];
      const double start = std::log(from.compute);
      const double end = std::log(to.compute);
      for (auto budget = std::ranges::upper_bound(budgets, start, {}, &Budget::log_compute);
           budget != budgets.end() && budget->log_compute <= end; ++budget) {
        const double share = (budget->log_compute - start) / (end - start);
        const double loss = std::lerp(from.loss, to.loss, share);
        std::vector<Crossing>& lowest = budget->lowest;
        if (lowest.size() == crossings_kept && loss >= lowest.back().loss) continue;
        lowest.insert(std::ranges::upper_bound(lowest, loss, {}, &Crossing::loss),
                      {loss, std::log(from.params),
                       std::lerp(std::log(from.tokens), std::log(to.tokens), share), curve[i]});
        if (lowest.size() > crossings_kept) lowest.pop_back();
      }
    }
  }
  return budgets;
}

}  // namespace

AllocationFit fit_envelope(const Runs& runs, const FitOptions& options) {
  require_sizes_and_tokens(runs);
  const std::vector<Run> rows = grouped_into_curves(runs.rows);
  const std::vector<Budget> budgets = crossings_of(rows);
  const Interval sizes{std::ranges::min(rows, {}, &Run::params).params,
                       std::ranges::max(rows, {}, &Run::params).params};

  // Where the smallest or the largest model wins, a better one may simply not have been trained.
  const Interval inside{std::log(sizes.low) + 0.01, std::log(sizes.high) - 0.01};
  const auto follow_envelope = [&](const Weights& weights, auto visit) {
    for (const Budget& budget : budgets) {
      const auto best = std::ranges::find_if(
          budget.lowest, [&](const Crossing& crossing) { return weights[crossing.row] > 0; });
      if (best != budget.lowest.end() && best->log_params > inside.low && best->log_params < inside.high)
        visit(budget.log_compute, *best);
    }
  };
  const auto estimates_of = [&](const Weights& weights) {
    AllocationLines lines;
    follow_envelope(weights, [&](double log_compute, const Crossing& best) {
      lines.add(log_compute, best.log_params, best.log_tokens);
    });
    return lines.estimates(options.compute);
  };

  AllocationFit fit;
  const Weights once(rows.size(), 1);
  follow_envelope(once, [&](double log_compute, const Crossing& best) {
    fit.optima.push_back({.params = std::exp(best.log_params),
                          .tokens = std::exp(best.log_tokens),
                          .compute = std::exp(log_compute),
                          .loss = best.loss});
  });
  if (count_distinct(column_of(fit.optima, &Run::params)) < 2) {
    reject(
        "the envelope method needs training curves of four or more sizes that overtake each other; give "
        "several checkpoints of each run, "
        "with their run's name in --run-column, or use --method parametric");
  }
  fit.estimates = estimates_of(once);
  bootstrap(
      rows, options,
      [&](std::size_t /*number*/, const Weights& weights) { return values_of(estimates_of(weights)); },
      fit.estimates, fit.notes);
  return fit;
}

}  // namespace isoflop
