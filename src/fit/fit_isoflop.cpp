// Hoffmann et al. 2022's second approach.

#include <Eigen/LU>
#include <algorithm>
#include <numeric>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "fit/allocation.hpp"

namespace isoflop {
namespace {

/// The runs of one budget.
struct Profile {
  struct Point {
    std::size_t row;
    double log_params;
    double log_tokens;
    double loss;
  };
  std::vector<Point> points;  ///< In order of size.
  double compute = 0;

  /// The parabola's minimum, or why it has none among the sizes that have weight.
  struct Vertex {
    Run run;
    const char* fault = nullptr;
  };
  [[nodiscard]] Vertex vertex(const Weights& weights) const {
    const double centre = points[points.size() / 2].log_params;
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d moments = Eigen::Vector3d::Zero();
    Line tokens;
    int sizes = 0;
    Interval span{infinity, -infinity};
    for (const Point& point : points) {
      const double weight = weights[point.row];
      if (weight == 0) continue;
      const double x = point.log_params - centre;
      if (x > span.high + 1e-3) ++sizes;
      span = {std::min(span.low, x), x};
      const Eigen::Vector3d powers(1, x, x * x);
      normal += weight * powers * powers.transpose();
      moments += weight * point.loss * powers;
      tokens.add(x, point.log_tokens, weight);
    }
    if (sizes < 3) return {{}, "fewer than three sizes"};
    const Eigen::Vector3d parabola = normal.inverse() * moments;
    const double x = -parabola[1] / (2 * parabola[2]);
    if (!(parabola[2] > 0)) return {{}, "no minimum"};
    if (x < span.low || x > span.high)
      return {
          {},
          x < span.low ? "the minimum is below its smallest size" : "the minimum is above its largest size"};
    return {{.params = std::exp(centre + x),
             .tokens = std::exp(tokens.at(x)),
             .compute = compute,
             .loss = parabola[0] + (parabola[1] * x / 2)}};
  }
};

std::vector<Profile> profiles_of(std::span<const Run> rows, double tolerance) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return rows[row].compute; });
  std::vector<Profile> profiles;
  double first = 0;
  double previous = 0;
  for (const std::size_t row : order) {
    const Run& run = rows[row];
    // The second test stops a chain of small gaps from joining everything.
    if (run.compute > previous * (1 + tolerance) || run.compute > first * (1 + 3 * tolerance)) {
      profiles.emplace_back();
      first = run.compute;
    }
    previous = run.compute;
    Profile& profile = profiles.back();
    profile.points.push_back({row, std::log(run.params), std::log(run.tokens), run.loss});
    profile.compute += (run.compute - profile.compute) / static_cast<double>(profile.points.size());
  }
  for (Profile& profile : profiles) std::ranges::stable_sort(profile.points, {}, &Profile::Point::log_params);
  return profiles;
}

}  // namespace

AllocationFit fit_isoflop(const Runs& runs, const FitOptions& options, double tolerance) {
  require_sizes_and_tokens(runs);
  AllocationFit fit;
  AllocationLines lines;
  std::vector<Profile> usable;
  std::map<std::string, std::vector<std::string>> left_out;
  const Weights once(runs.rows.size(), 1);
  for (Profile& profile : profiles_of(runs.rows, tolerance)) {
    const Profile::Vertex vertex = profile.vertex(once);
    if (vertex.fault != nullptr) {
      left_out[vertex.fault].push_back(format_number(profile.compute, 3));
      continue;
    }
    lines.add(vertex.run);
    fit.optima.push_back(vertex.run);
    usable.push_back(std::move(profile));
  }
  for (const auto& [fault, budgets] : left_out)
    fit.notes.push_back(fmt::format("Left out ({}): {} FLOP.", fault, join(budgets)));
  fit.estimates = lines.estimates(options.compute);
  if (fit.estimates.empty()) {
    reject(
        "the isoflop method needs two budgets with a minimum inside their sizes, and these runs have {}; add "
        "sizes on both sides of the best, or use --method parametric. {}",
        usable.size(), join(fit.notes, " ").substr(0, 300));
  }

  const auto estimator = [&](std::size_t /*number*/, const Weights& weights) {
    AllocationLines resampled;
    for (const Profile& profile : usable) {
      if (const Profile::Vertex vertex = profile.vertex(weights); vertex.fault == nullptr)
        resampled.add(vertex.run);
    }
    return values_of(resampled.estimates(options.compute));
  };
  bootstrap(runs.rows, options, estimator, fit.estimates, fit.notes);
  return fit;
}

}  // namespace isoflop
