// Hoffmann et al. 2022's first approach.

#include <algorithm>

#include "base/clusters.hpp"
#include "base/text.hpp"
#include "fit/allocation.hpp"
#include "model/law_terms.hpp"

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
  const std::vector<std::size_t> sizes = cluster_numbers(column_of(rows, &Run::params), 1e-4);
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row].group = sizes[row] + 1;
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

/// The envelope steps from size to size and bends at its ends, so its own resamples cover the truth under
/// half of the time. The intervals are stretched to hold those of the parametric law, or else withheld.
void allow_for_bias(const std::vector<Run>& rows, const FitOptions& options, AllocationFit& fit) {
  Runs curves;
  curves.rows = rows;
  std::vector<Estimate> by_law = fit.estimates;
  std::string lack = "its resamples could not be fitted";
  std::vector<Constants> draws;
  try {
    draws = fit_law(curves, options).law.draws;
  } catch (const InputError& error) {
    lack = error.what();
  }
  if (draws.size() < 2) {
    for (Estimate& estimate : fit.estimates) estimate = {estimate.name, estimate.value};
    fit.notes.push_back(
        formatted("There are no intervals: an envelope is biased, and only the parametric law can show by "
                  "how much, but {}.",
                  lack));
    return;
  }
  const auto allocation = [&](std::size_t number, RandomStream& /*random*/) {
    AllocationLines lines;
    for (const double compute : {options.compute, 10 * options.compute}) {
      const Model best = compute_optimal(draws[number % draws.size()], compute);
      lines.add({.params = best.params, .tokens = best.tokens, .compute = compute});
    }
    return values_of(lines.estimates(options.compute));
  };
  simulate(options, 0.025, allocation, by_law, fit.notes);
  for (std::size_t i = 0; i < by_law.size(); ++i) {
    Interval& interval = fit.estimates[i].interval;
    interval = {std::min(interval.low, by_law[i].interval.low),
                std::max(interval.high, by_law[i].interval.high)};
  }
  fit.notes.emplace_back(
      "An envelope is biased, so its intervals are stretched to hold those of the parametric law.");
}

}  // namespace

AllocationFit fit_envelope(const Runs& runs, const FitOptions& options) {
  validate(options);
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
        visit(std::log(6) + best->log_params + best->log_tokens, *best);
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
        "several checkpoints of each run, with their run's name in <run-column>, or use <method=parametric>");
  }
  fit.estimates = estimates_of(once);
  fit.trust = trust_in_allocation(fit.optima);
  bootstrap(
      rows, {2, false}, options,
      [&](std::size_t /*number*/, const Weights& weights) { return values_of(estimates_of(weights)); },
      fit.estimates, fit.notes);
  if (!std::isnan(fit.estimates.front().interval.low)) allow_for_bias(rows, options, fit);
  return fit;
}

}  // namespace isoflop
