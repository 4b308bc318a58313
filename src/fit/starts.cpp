#include <algorithm>
#include <cmath>

#include "base/threads.hpp"
#include "fit/optimiser.hpp"

namespace isoflop {
namespace {

double geometric_mean(std::span<const Run> rows, double Run::* member) {
  double sum = 0;
  for (const Run& run : rows) sum += std::log(run.*member);
  return std::exp(sum / static_cast<double>(rows.size()));
}

/// A grid of exponents, floors and decays. At each, the two terms share a typical run's loss equally.
std::vector<Constants> starts_for(std::span<const Run> rows, const FitShape& shape, const Constants& held) {
  const double least_loss = std::ranges::min(rows, {}, &Run::loss).loss;
  std::vector<Constants> starts{held};
  const auto vary = [&](int number, double Constants::* member, std::initializer_list<double> values) {
    if (!shape.free[number]) return;
    std::vector<Constants> varied;
    for (Constants start : starts) {
      for (const double value : values) {
        start.*member = value;
        varied.push_back(start);
      }
    }
    starts = std::move(varied);
  };
  vary(coordinate::floor, &Constants::E, {0.2 * least_loss, 0.8 * least_loss});
  vary(coordinate::alpha, &Constants::alpha, {0.1, 0.3, 0.6, 1.2});
  vary(coordinate::beta, &Constants::beta, {0.1, 0.3, 0.6, 1.2});
  vary(coordinate::gamma, &Constants::gamma, {0.15, 0.5, 1});
  vary(coordinate::log_repeat_decay, &Constants::repeat_decay, {3, 30});
  vary(coordinate::log_excess_decay, &Constants::excess_decay, {2, 50});

  const double params = geometric_mean(rows, &Run::params);
  const double tokens = geometric_mean(rows, &Run::tokens);
  const double loss = geometric_mean(rows, &Run::loss);
  for (Constants& start : starts) {
    if (shape.tied) start.beta = start.alpha;
    const double term = std::pow(std::max(loss - start.E, 0.01 * loss), 1 / start.gamma) / 2;
    if (shape.free[coordinate::log_a]) start.A = term * std::pow(params, start.alpha);
    if (shape.free[coordinate::log_b]) start.B = term * std::pow(tokens, start.beta);
  }
  if (held.A > 0 && held.B > 0 && held.alpha > 0 && held.beta > 0) starts.push_back(held);
  return starts;
}

}  // namespace

std::vector<Minimum> best_minima(std::span<const Run> rows, const FitShape& shape, const Constants& held,
                                 unsigned threads) {
  // Starts that wander off are not followed far; the best few are then taken to the end.
  constexpr int scouting_steps = 150;
  constexpr std::size_t finalists = 3;
  const FitData data(rows);
  const std::vector<Constants> starts = starts_for(rows, shape, held);
  std::vector<Minimum> minima(starts.size());
  run_tasks(thread_count(threads), starts.size(), [&] {
    return
        [&](std::uint64_t number) { minima[number] = descend(data, shape, starts[number], scouting_steps); };
  });
  std::ranges::stable_sort(minima, {}, &Minimum::objective);
  for (Minimum& minimum : std::span(minima).first(std::min(finalists, minima.size()))) {
    if (!minimum.converged && minimum.objective < infinity) minimum = descend(data, shape, minimum.constants);
  }
  std::ranges::stable_sort(minima, {}, &Minimum::objective);

  std::vector<Minimum> best{minima.front()};
  for (const Minimum& minimum : minima) {
    const bool is_rival = minimum.converged && minimum.objective < 1.1 * best.front().objective;
    if (is_rival && minimum.objective > best.back().objective * (1 + 1e-6) && best.size() < finalists)
      best.push_back(minimum);
  }
  return best;
}

}  // namespace isoflop
