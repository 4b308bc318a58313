// Hoffmann et al. 2022's second approach.

#include <Eigen/LU>
#include <algorithm>

#include "base/clusters.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "fit/allocation.hpp"
#include "fit/optimiser.hpp"
#include "model/law_terms.hpp"

namespace isoflop {
namespace {

/// The runs of one budget, in order of size.
using Profile = std::vector<Run>;

/// Loss over ln(size), by least squares.
class Parabola {
 public:
  explicit Parabola(std::span<const Run> runs) : centre_(std::log(runs[runs.size() / 2].params)) {
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d moments = Eigen::Vector3d::Zero();
    for (const Run& run : runs) {
      normal += powers(run.params) * powers(run.params).transpose();
      moments += run.loss * powers(run.params);
    }
    inverse_ = normal.inverse();
    coefficients_ = inverse_ * moments;
  }

  [[nodiscard]] double at(double params) const { return coefficients_.dot(powers(params)); }
  [[nodiscard]] double curvature() const { return coefficients_[2]; }
  [[nodiscard]] bool has_minimum() const { return curvature() > 0; }
  [[nodiscard]] double vertex() const { return std::exp(centre_ + offset()); }
  /// The standard error of ln(vertex), for losses that scatter by 1.
  [[nodiscard]] double vertex_error() const {
    const Eigen::Vector3d slopes = Eigen::Vector3d(0, 0.5, offset()) / coefficients_[2];
    return std::sqrt(slopes.dot(inverse_ * slopes));
  }

 private:
  [[nodiscard]] Eigen::Vector3d powers(double params) const {
    const double x = std::log(params) - centre_;
    return {1, x, x * x};
  }
  [[nodiscard]] double offset() const { return -coefficients_[1] / (2 * coefficients_[2]); }

  double centre_;
  Eigen::Matrix3d inverse_;
  Eigen::Vector3d coefficients_;
};

std::size_t sizes_in(const Profile& profile) {
  return profile.empty() ? 0 : 1 + std::ranges::max(cluster_numbers(column_of(profile, &Run::params), 1e-4));
}

std::vector<Profile> profiles_of(std::span<const Run> rows, double tolerance) {
  const std::vector<std::size_t> budgets = cluster_numbers(column_of(rows, &Run::compute), tolerance);
  std::vector<Profile> profiles(std::ranges::max(budgets) + 1);
  for (std::size_t row = 0; row < rows.size(); ++row) profiles[budgets[row]].push_back(rows[row]);
  for (Profile& profile : profiles) std::ranges::stable_sort(profile, {}, &Run::params);
  return profiles;
}

/// One diverged run can tilt a parabola, and a budget has too few runs to tell which it is. So a run is
/// dropped if it lies far above a robust law through all the budgets, and above its own budget's other runs
/// too.
void drop_diverged(const Runs& runs, const Constants& law, std::vector<Profile>& profiles,
                   std::vector<std::string>& notes) {
  const Predictor predict = predictor_of(chinchilla_family()->law, law);
  const auto excess = [&](const Run& run) { return std::log(run.loss / predict(run)); };
  const double limit = std::max(
      0.02, 10 * median(column_of(runs.rows, [&](const Run& run) { return std::abs(excess(run)); })));
  std::vector<std::string> named;
  for (Profile& profile : profiles) {
    const Profile sound = rows_where(profile, [&](std::size_t row) { return excess(profile[row]) <= limit; });
    // Where many are high, that is how the budget's runs behave.
    if (sound.size() == profile.size() ||
        profile.size() - sound.size() > std::max<std::size_t>(1, 2 * profile.size() / 5))
      continue;
    const std::optional<Parabola> rest = sizes_in(sound) >= 3 ? std::optional(Parabola(sound)) : std::nullopt;
    std::erase_if(profile, [&](const Run& run) {
      if (excess(run) <= limit || (rest && run.loss < rest->at(run.params) * (1 + (limit / 2)))) return false;
      named.push_back(formatted("{} (loss {}, {}% too high)", runs.place(run), format_number(run.loss),
                                format_number(100 * std::expm1(excess(run)), 2)));
      return true;
    });
  }
  if (!named.empty()) notes.push_back(formatted("Left out as diverged: {}.", join(named)));
}

struct Vertex {
  Run run;
  double error = 0;    ///< Of ln(size), for losses that scatter by 100%.
  double squares = 0;  ///< Of the runs' distances from the parabola, as shares.
  std::size_t freedom = 0;
};

/// Nothing but the fault, if the parabola has no minimum among its sizes.
std::optional<Vertex> vertex_of(const Profile& profile, std::string& fault) {
  fault = "fewer than three sizes";
  if (sizes_in(profile) < 3) return std::nullopt;
  const Parabola parabola(profile);
  const double params = parabola.vertex();
  fault = params < profile.front().params ? "the minimum is below its smallest size"
                                          : "the minimum is above its largest size";
  if (!parabola.has_minimum()) fault = "no minimum";
  if (!parabola.has_minimum() || params < profile.front().params || params > profile.back().params)
    return std::nullopt;

  const double loss = parabola.at(params);
  Vertex vertex{Run(), parabola.vertex_error() * loss, 0, profile.size() - 3};
  Line line;
  for (const Run& run : profile) {
    line.add(std::log(run.params), std::log(run.tokens));
    vertex.squares += std::pow((parabola.at(run.params) - run.loss) / loss, 2);
  }
  const double tokens = std::exp(line.at(std::log(params)));
  vertex.run = {.params = params, .tokens = tokens, .compute = 6 * params * tokens, .loss = loss};
  return vertex;
}

/// A budget has too few runs to resample, so each minimum is redrawn from its own error. The noise comes from
/// the runs' scatter about the parabolas and the minima's about their line; from the second alone if that is
/// more.
void add_intervals(const std::vector<Vertex>& vertices, const FitOptions& options, AllocationFit& fit) {
  if (options.bootstrap == 0) return;
  Line weighted;
  for (const Vertex& vertex : vertices)
    weighted.add(std::log(vertex.run.compute), std::log(vertex.run.params), std::pow(vertex.error, -2));
  double between = 0;
  double within = 0;
  std::size_t freedom = vertices.size() - 2;
  for (const Vertex& vertex : vertices) {
    between +=
        std::pow((std::log(vertex.run.params) - weighted.at(std::log(vertex.run.compute))) / vertex.error, 2);
    within += vertex.squares;
    freedom += vertex.freedom;
  }
  if (freedom < 3) {
    fit.notes.emplace_back(
        "There are no intervals, as the parabolas and their line leave too few runs over to show the noise; "
        "add sizes or budgets.");
    return;
  }
  const double noise = std::sqrt(std::max((between + within) / static_cast<double>(freedom),
                                          between / std::max(1.0, static_cast<double>(vertices.size()) - 2)));
  const auto redraw = [&](std::size_t /*number*/, RandomStream& random) {
    const double spread = noise * random.spread_factor(freedom);
    AllocationLines lines;
    for (const auto& [run, error, squares, spare] : vertices) {
      const double shift = spread * error * random.normal();
      lines.add(std::log(run.compute), std::log(run.params) + shift, std::log(run.tokens) - shift);
    }
    return values_of(lines.estimates(options.compute));
  };
  simulate(options, 0.025, redraw, fit.estimates, fit.notes);
}

/// Parabolas miss the minimum even without noise. The law shows by how much, and the intervals are stretched
/// by that.
void allow_for_bias(std::vector<Profile> profiles, const Constants& law, double compute,
                    std::vector<Estimate>& estimates) {
  const Predictor predict = predictor_of(chinchilla_family()->law, law);
  AllocationLines by_parabolas;
  AllocationLines by_law;
  for (Profile& profile : profiles) {
    std::string fault;
    if (!vertex_of(profile, fault)) continue;
    for (Run& run : profile) run.loss = predict({.params = run.params, .tokens = run.tokens});
    const auto vertex = vertex_of(profile, fault);
    if (!vertex) continue;
    by_parabolas.add(vertex->run);
    const Model best = compute_optimal(law, vertex->run.compute);
    by_law.add({.params = best.params, .tokens = best.tokens, .compute = vertex->run.compute});
  }
  const std::vector<double> biased = values_of(by_parabolas.estimates(compute));
  const std::vector<double> truth = values_of(by_law.estimates(compute));
  for (std::size_t i = 0; i < biased.size(); ++i) {
    Interval& interval = estimates[i].interval;
    const auto unbiased = [&](double end) {
      return estimates[i].name.ends_with("exponent") ? end + truth[i] - biased[i]
                                                     : end * truth[i] / biased[i];
    };
    interval = {std::min(interval.low, unbiased(interval.low)),
                std::max(interval.high, unbiased(interval.high))};
  }
}

}  // namespace

AllocationFit fit_isoflop(const Runs& runs, const FitOptions& options, double tolerance) {
  validate(options);
  require_sizes_and_tokens(runs);
  AllocationFit fit;
  std::vector<Profile> profiles = profiles_of(runs.rows, tolerance);
  const Minimum law =
      runs.rows.size() < 8 ? Minimum{} : best_minima(runs.rows, {0b11111}, {}, options.threads).front();
  if (law.objective < infinity) drop_diverged(runs, law.constants, profiles, fit.notes);

  AllocationLines lines;
  std::vector<Vertex> vertices;
  std::map<std::string, std::vector<std::string>> left_out;
  for (const Profile& profile : profiles) {
    std::string fault;
    if (const auto vertex = vertex_of(profile, fault)) {
      lines.add(vertex->run);
      fit.optima.push_back(vertex->run);
      fit.profiles.push_back({profile, Parabola(profile).curvature()});
      vertices.push_back(*vertex);
    } else if (!profile.empty()) {
      left_out[fault].push_back(format_number(profile.front().compute, 3));
    }
  }
  for (const auto& [fault, budgets] : left_out)
    fit.notes.push_back(formatted("Left out ({}): {} FLOP.", fault, join(budgets)));
  fit.estimates = lines.estimates(options.compute);
  if (fit.estimates.empty()) {
    reject(
        "the isoflop method needs two budgets with a minimum inside their sizes, and these runs have {}; add "
        "sizes on both sides of the best, or use <method=parametric>. {}",
        vertices.size(), join(fit.notes, " ").substr(0, 300));
  }
  fit.trust = trust_in_allocation(fit.optima);
  add_intervals(vertices, options, fit);
  if (law.objective < infinity) allow_for_bias(profiles, law.constants, options.compute, fit.estimates);
  return fit;
}

}  // namespace isoflop
