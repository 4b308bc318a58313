#include <algorithm>
#include <numeric>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "fit/held_out.hpp"
#include "fit/identify.hpp"
#include "fit/solution.hpp"
#include "model/evaluator.hpp"

namespace isoflop {
namespace {

Interval range_of(std::span<const Run> rows, double Run::* member) {
  const auto [low, high] = std::ranges::minmax(column_of(rows, member));
  return {low, high};
}

Model best_model(const FitShape& shape, const Constants& constants, double compute) {
  return Evaluator(shape.law(), constants).compute_optimal(compute).model;
}

/// The estimates that follow from one set of constants, with unlimited fresh data.
std::vector<Estimate> estimates_of(const Constants& constants, const FitShape& shape, double compute) {
  std::vector<Estimate> estimates;
  for (std::size_t number = 0; number < shape.count(); ++number) {
    const bool follows_alpha = number == coordinate::beta && shape.tied && shape.free[coordinate::alpha];
    if (shape.free[number] || follows_alpha)
      estimates.push_back({std::string(shape.key(number).name), shape.key(number).of(constants)});
  }
  if (shape.law().family != Family::formula)
    estimates.push_back({"size_exponent", constants.beta / (constants.alpha + constants.beta)});
  const Model best = best_model(shape, constants, compute);
  estimates.insert(estimates.end(), {{"best_params", best.params}, {"best_tokens", best.tokens}});
  return estimates;
}

/// A fit to the rows that `keep` lets through, unless they are too few to identify the law.
template <class Keep>
std::optional<Constants> refit(const FitSolution& solution, const Keep& keep, unsigned threads) {
  const std::vector<Run> kept = rows_where(solution.rows, keep);
  if (kept.empty() || design_fault(kept, solution.shape)) return std::nullopt;
  const Minimum best = best_minima(kept, solution.shape, solution.minima.front().constants, threads).front();
  return best.objective < infinity ? std::optional(best.constants) : std::nullopt;
}

void find_worst(const FitSolution& solution, const FitOptions& options, LawFit& fit) {
  const std::vector<Run>& rows = solution.rows;
  const Predictor predict = predictor_of(fit.law, fit.law.constants);
  const std::vector<double> misses =
      column_of(rows, [&](const Run& run) { return std::abs(std::log(predict(run) / run.loss)); });
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t row) { return misses[row]; });
  order.resize(std::clamp<std::size_t>(rows.size() / 8, 1, 5));
  for (const std::size_t row : order) fit.worst.push_back({rows[row], predict(rows[row])});

  const auto without = refit(
      solution, [&](std::size_t row) { return std::ranges::find(order, row) == order.end(); },
      options.threads);
  if (without) fit.best_params_without_worst = best_model(solution.shape, *without, options.compute).params;
}

std::string rival_note(const Minimum& own, const Minimum& rival, const FitShape& shape) {
  std::vector<std::string> constants;
  for (std::size_t number = 0; number < shape.count(); ++number) {
    const ConstantKey& key = shape.key(number);
    if (shape.free[number])
      constants.push_back(formatted("{}={}", key.name, format_number(key.of(rival.constants))));
  }
  return formatted(
      "Another minimum fits {}, with objective {}: {}.",
      rival.objective < own.objective ? say("better than the one nearest to <start>") : "nearly as well",
      format_number(rival.objective, 9), join(constants));
}

/// The factor by which two laws' advice differs, on size or on the worth of repeats.
double disagreement(const FitShape& shape, const Constants& own, const Constants& rival, double compute) {
  const auto apart = [](double a, double b) { return a == b ? 1 : std::max(a / b, b / a); };
  return std::max(apart(best_model(shape, own, compute).params, best_model(shape, rival, compute).params),
                  std::sqrt(apart(own.repeat_decay, rival.repeat_decay)));
}

Trust trust_in(const LawFit& fit, const FitSolution& solution, double compute) {
  const Constants& law = fit.law.constants;
  Evidence evidence =
      evidence_on_loss(solution.rows, &Run::compute, fit.held_out, predictor_of(fit.law, law));
  const double move = fit.best_params_without_worst / estimate_named(fit.estimates, "best_params").value;
  if (move > 1.5 || move < 1 / 1.5)
    evidence.doubts.push_back(formatted("its worst rows alone move the best size {} times",
                                        format_number(std::max(move, 1 / move), 2)));
  if (std::ranges::any_of(std::span(solution.minima).subspan(1), [&](const Minimum& rival) {
        return disagreement(solution.shape, law, rival.constants, compute) > 1.5;
      }))
    evidence.doubts.emplace_back("a rival minimum gives other advice");
  return trust_from(evidence);
}

/// A resample may favour a rival minimum, so it starts from each.
void draw_resamples(const FitSolution& solution, const FitOptions& options, LawFit& fit) {
  const FitShape& shape = solution.shape;
  const FitData data(solution.rows);
  std::vector<Minimum> minima(options.bootstrap);
  const auto estimator = [&](std::size_t number, const Weights& weights) {
    const FitData resample = data.weighted(weights);
    for (const Minimum& start : solution.minima) {
      const Minimum reached = descend(resample, shape, start.constants);
      if (reached.converged && reached.objective < minima[number].objective) minima[number] = reached;
    }
    return minima[number].converged
               ? values_of(estimates_of(minima[number].constants, shape, options.compute))
               : std::vector<double>();
  };
  bootstrap(solution.rows, {shape.free.count(), shape.delta > 0.01}, options, estimator, fit.estimates,
            fit.notes);
  for (const Minimum& minimum : minima) {
    if (minimum.converged) fit.law.draws.push_back(minimum.constants);
  }
}

}  // namespace

LawFit fit_law(const Runs& runs, const FitOptions& options) {
  validate(options);
  require_sizes_and_tokens(runs);
  const FitSolution solution = solve_fit(runs, options);
  const FitShape& shape = solution.shape;
  const Minimum& minimum = solution.minima.front();
  const std::vector<double> compute =
      column_of(runs.rows, [](const Run& run) { return 6 * run.params * run.tokens; });

  LawFit fit;
  fit.family = solution.kind;
  fit.law = {"fitted",
             "fitted to " + runs.input,
             minimum.constants,
             FittedRange{range_of(runs.rows, &Run::params),
                         range_of(runs.rows, &Run::tokens),
                         {std::ranges::min(compute), std::ranges::max(compute)},
                         runs.compute_over_6nd},
             {},
             shape.law().family,
             shape.law().form};
  const auto heading = runs.columns.find("params");
  fit.law.non_embedding = (options.start && options.start->form && options.start->non_embedding) ||
                          (heading != runs.columns.end() && names_non_embedding(heading->second));
  // A formula that counts FLOP itself plans in those.
  if (fit.law.form && !fit.law.form->train_flop_per_token.text.empty())
    fit.law.fitted->compute_over_6nd.reset();
  fit.notes = solution.notes;
  for (const Minimum& rival : std::span(solution.minima).subspan(1))
    fit.notes.push_back(rival_note(minimum, rival, shape));
  fit.objective = minimum.objective;
  fit.delta = options.delta;
  fit.seed = options.seed;
  fit.estimates = estimates_of(minimum.constants, shape, options.compute);
  fit.raw_residuals = options.raw_residuals;
  fit.held_out = hold_out_largest(solution.rows, &Run::compute, [&](const auto& is_kept) -> Predictor {
    const auto constants = refit(solution, is_kept, options.threads);
    return constants ? predictor_of(shape.law(), *constants) : nullptr;
  });
  fit.predicted = column_of(solution.rows, predictor_of(fit.law, fit.law.constants));
  find_worst(solution, options, fit);
  fit.trust = trust_in(fit, solution, options.compute);
  draw_resamples(solution, options, fit);
  return fit;
}

}  // namespace isoflop
