#include "fit/identify.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "fit/line.hpp"

namespace isoflop {
namespace {

std::size_t distinct_runs(std::span<const Run> rows, std::size_t enough) {
  std::set<std::pair<std::array<double, 3>, std::vector<double>>> seen;
  for (const Run& run : rows) {
    seen.insert({{run.params, run.tokens, std::min(run.tokens, run.unique_tokens)}, run.choices});
    if (seen.size() >= enough) break;
  }
  return seen.size();
}

/// A term's two constants show only as differences between sizes, as the floor can stand in for its level.
std::optional<std::string> too_few_levels(std::span<const Run> rows, const FitShape& shape, bool size) {
  const int exponent = size ? coordinate::alpha : coordinate::beta;
  const std::size_t unknowns = (shape.free[size ? coordinate::log_a : coordinate::log_b] ? 1 : 0) +
                               (shape.free[exponent] && !shape.tied ? 1 : 0);
  const std::size_t needed = unknowns + (unknowns > 0 && shape.free[coordinate::floor] ? 1 : 0);
  const std::size_t levels = count_distinct(column_of(rows, size ? &Run::params : &Run::tokens));
  if (levels >= needed) return std::nullopt;
  const char* what = size ? "size" : "token count";
  return say(
      "the runs have only {} {}{}, and {} are needed; add runs with other {}s, or hold a constant, as in "
      "<fix={}=0.35>",
      levels, what, levels == 1 ? "" : "s", needed, what, shape.key(exponent).name);
}

/// If tokens are a power of size throughout, the runs cannot say which of the two lowered the loss.
std::optional<std::string> along_one_line(std::span<const Run> rows, const FitShape& shape) {
  const bool size_term_held = !shape.free[coordinate::log_a] && !shape.free[coordinate::alpha];
  const bool data_term_held = !shape.free[coordinate::log_b] && !shape.free[coordinate::beta];
  if (size_term_held || data_term_held) return std::nullopt;
  Line line;
  for (const Run& run : rows) line.add(std::log(run.params), std::log(run.tokens));
  // Along one budget the two terms move in opposite directions, which does tell them apart.
  if (!line.has_slope() || line.scatter() > 0.1 || line.slope() < 0.1) return std::nullopt;
  const Run& middle = rows[rows.size() / 2];
  const std::string how = std::abs(line.slope() - 1) < 0.05
                              ? formatted("every run has about {} tokens per parameter",
                                          format_number(middle.tokens / middle.params, 2))
                              : "tokens rise in step with size in every run";
  return say(
      "{}, so the effects of size and data cannot be told apart; add runs such as {} parameters on {} and on "
      "{} tokens, or hold one term, as in <start=besiroglu> with <fix=B,beta>",
      how, format_count(middle.params, 2), format_count(middle.tokens / 4, 2),
      format_count(middle.tokens * 4, 2));
}

}  // namespace

std::optional<std::string> design_fault(std::span<const Run> rows, const FitShape& shape) {
  const std::size_t constants = shape.free.count();
  if (const std::size_t runs = distinct_runs(rows, constants); runs < constants) {
    return say(
        "{} different run{} cannot fix {} constants; add at least {} more, with other sizes and token "
        "counts, or hold some, as in <fix=E=1.69>",
        runs, runs == 1 ? "" : "s", constants, constants - runs);
  }
  if (shape.law().family == Family::formula) return std::nullopt;
  if (auto fault = too_few_levels(rows, shape, true)) return fault;
  if (auto fault = too_few_levels(rows, shape, false)) return fault;
  return along_one_line(rows, shape);
}

std::optional<std::size_t> undetermined(std::span<const Run> rows, const FitShape& shape,
                                        const Constants& fitted) {
  // A robust measure of the scatter, and never less than seeds alone would give.
  const Predictor predict = predictor_of(shape.law(), fitted);
  const std::vector<double> misses =
      column_of(rows, [&](const Run& run) { return std::abs(std::log(predict(run) / run.loss)); });
  const auto errors = linear_errors(FitData(rows), shape, fitted, std::max(1.48 * median(misses), 1e-3));

  // The error at which a constant no longer means anything. A coefficient moves with its exponents.
  const bool is_formula = shape.law().family == Family::formula;
  const auto tolerable = [&](std::size_t number) {
    const ConstantKey& key = shape.key(number);
    if (is_formula)
      return 100 *
             (shape.family->coordinates[number].logarithmic ? 1 : std::max(1.0, std::abs(key.of(fitted))));
    if (number == coordinate::floor) return std::ranges::min(rows, {}, &Run::loss).loss * 3;
    if (!shape.family->coordinates[number].logarithmic) return key.of(fitted);
    const bool moves_along = (number == coordinate::log_a && shape.free[coordinate::alpha]) ||
                             (number == coordinate::log_b && (shape.free[coordinate::beta] || shape.tied)) ||
                             (key.member == &Constants::P && (shape.free >> (number + 1)).any());
    return moves_along ? infinity : 3;
  };
  std::optional<std::size_t> worst;
  double worst_ratio = 1;
  for (std::size_t number = 0; number < shape.count(); ++number) {
    if (!shape.free[number] || tolerable(number) == infinity) continue;
    const Interval bounds = shape.family->coordinates[number].bounds;
    const double value = shape.key(number).of(fitted);
    const bool on_limit = !is_formula && number != coordinate::floor &&
                          (value <= bounds.low * 1.001 || value >= bounds.high * 0.999);
    const double ratio = on_limit ? infinity : errors[number] / tolerable(number);
    if (ratio >= worst_ratio) {
      worst = number;
      worst_ratio = ratio;
    }
  }
  return worst;
}

std::string undetermined_fault(const FitShape& shape, std::size_t number) {
  constexpr std::array<const char*, coordinate::count> runs_to_add{
      "larger runs",
      "runs of other sizes on the same tokens",
      "runs of other sizes on the same tokens",
      "runs of the same size on other token counts",
      "runs of the same size on other token counts",
      "runs with far more and far fewer tokens per parameter",
      "runs of 4 to 40 epochs",
      "large models on little data"};
  const bool overfit = shape.law().family == Family::overfit;
  const ConstantKey& key = shape.key(number);
  return say("the runs say next to nothing of {}; add {}, or hold it, as in <fix={}={}>", key.name,
             overfit && number > coordinate::beta
                 ? "large models with many epochs on corpora of several sizes"
                 : runs_to_add[number],
             key.name, format_number(key.of(find_law(overfit ? "lovelace" : "besiroglu").constants)));
}

}  // namespace isoflop
