#include "design/choose_runs.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <set>

#include "base/call.hpp"
#include "base/random.hpp"

namespace isoflop {
namespace {

/// Each run costs its style's least, and a share of what is left of the spend. So any weights are affordable.
struct Design {
  std::vector<Style> styles;
  std::vector<double> weights;  ///< One more than the runs: the last is for what is left unspent.
  double variance = infinity;
};

class Chooser {
 public:
  explicit Chooser(const DesignProblem& problem)
      : problem_(problem),
        space_(problem.space),
        slopes_(problem.slopes.count(), std::ssize(problem.grid)),
        shares_(slopes_.cols()) {
    for (Eigen::Index i = 0; i < slopes_.cols(); ++i) {
      slopes_.col(i) = problem.slopes.of(problem.grid[i].second);
      shares_[i] = problem.grid[i].second.compute / problem.spend;
    }
  }

  /// Empty if even the smallest of those styles cost too much.
  [[nodiscard]] std::vector<Run> runs_of(const Design& design) const {
    std::vector<Run> runs;
    double left = problem_.spend;
    for (const Style& style : design.styles) left -= runs.emplace_back(space_.smallest(style)).compute;
    if (!(left >= 0)) return {};
    double whole = 0;
    for (const double weight : design.weights) whole += weight;
    for (std::size_t i = 0; i < runs.size(); ++i)
      runs[i] = space_.costing(design.styles[i],
                               runs[i].compute + (left * (1 - 1e-12) * design.weights[i] / whole));
    return runs;
  }

  [[nodiscard]] Design judged(Design design) const {
    const std::vector<Run> runs = runs_of(design);
    design.variance =
        runs.empty() ? infinity : std::fmin(problem_.knowledge.variance(problem_.slopes.of(runs)), infinity);
    return design;
  }

  [[nodiscard]] Eigen::Index cheapest() const { return std::ranges::min_element(shares_) - shares_.begin(); }

  /// Replaces each run in turn by the one of the grid that most lowers ln(variance) + price · share of the
  /// spend.
  void exchange(std::vector<Eigen::Index>& picks, double price) const {
    for (int round = 0, changes = 1; round < 6 && changes > 0; ++round) {
      changes = 0;
      for (Eigen::Index& pick : picks) {
        checkpoint();
        Eigen::MatrixXd information = problem_.knowledge.information;
        for (const Eigen::Index& other : picks) {
          if (&other != &pick) information += slopes_.col(other) * slopes_.col(other).transpose();
        }
        const Eigen::LLT<Eigen::MatrixXd> factor(information);
        const Eigen::MatrixXd wanted = factor.matrixL().solve(problem_.knowledge.wanted);
        const Eigen::MatrixXd news = factor.matrixL().solve(slopes_);
        const Eigen::ArrayXd gains = (wanted.transpose() * news).colwise().squaredNorm().array() /
                                     (1 + news.colwise().squaredNorm().array());
        const Eigen::ArrayXd scores = (wanted.squaredNorm() - gains).max(1e-300).log() + (price * shares_);
        const Eigen::Index best = std::ranges::min_element(scores) - scores.begin();
        changes += std::exchange(pick, best) != best ? 1 : 0;
      }
    }
  }

  /// Those runs, scaled to the spend.
  [[nodiscard]] Design design_of(const std::vector<Eigen::Index>& picks) const {
    Design design;
    for (const Eigen::Index pick : picks) {
      const auto& [style, run] = problem_.grid[pick];
      design.styles.push_back(style);
      design.weights.push_back(std::max(run.compute - space_.smallest(style).compute, 1e-3 * run.compute));
    }
    design.weights.push_back(1e-4 * std::ranges::max(design.weights));
    return judged(design);
  }

  /// Tries a factor each way on every coordinate, and takes smaller ones as those stop helping.
  [[nodiscard]] Design refined(Design design, int levels) const {
    for (int level = 0; level < levels; ++level) {
      const double factor = std::pow(4, std::ldexp(1, -level));
      for (double before = infinity; design.variance < before * (1 - 1e-3);) {
        before = design.variance;
        for (std::size_t run = 0; run < design.weights.size(); ++run) {
          for (const double by : {factor, 1 / factor}) try_moves(design, run, by);
        }
      }
    }
    return design;
  }

 private:
  void try_moves(Design& design, std::size_t run, double by) const {
    checkpoint();
    const auto attempt = [&](auto move) {
      Design trial = design;
      move(trial);
      trial = judged(std::move(trial));
      if (trial.variance < design.variance) design = std::move(trial);
    };
    attempt([&](Design& trial) { trial.weights[run] *= by; });
    for (double Style::* const member : {&Style::ratio, &Style::epochs}) {
      if (run == design.styles.size()) return;
      Style style = design.styles[run];
      style.*member *= by;
      style = space_.bounded(style);
      if (style.*member != design.styles[run].*member)
        attempt([&](Design& trial) { trial.styles[run] = style; });
    }
  }

  const DesignProblem& problem_;
  RunSpace& space_;
  Eigen::MatrixXd slopes_;
  Eigen::ArrayXd shares_;
};

}  // namespace

double Knowledge::variance(const Eigen::MatrixXd& slopes) const {
  const Eigen::LLT<Eigen::MatrixXd> factor(information + slopes.lazyProduct(slopes.transpose()));
  return factor.matrixL().solve(wanted).squaredNorm();
}

std::vector<Run> choose_runs(const DesignProblem& problem, std::uint64_t seed) {
  const Chooser chooser(problem);
  RandomStream random(seed);
  std::set<std::vector<Eigen::Index>> found{std::vector(problem.runs, chooser.cheapest())};
  // With more runs, one start is as good as another, and each takes longer.
  const std::size_t starts =
      std::max<std::size_t>(24, 576 / problem.runs / (problem.grid.size() > 1000 ? 2 : 1));
  for (std::size_t start = 0; start < starts; ++start) {
    std::vector<Eigen::Index> picks(problem.runs);
    for (Eigen::Index& pick : picks) pick = static_cast<Eigen::Index>(random.below(problem.grid.size()));
    chooser.exchange(picks, 1e-3 * std::pow(1e5, static_cast<double>(start) / static_cast<double>(starts)));
    std::ranges::sort(picks);
    found.insert(picks);
  }
  std::vector<Design> designs;
  designs.reserve(found.size());
  for (const std::vector<Eigen::Index>& picks : found) designs.push_back(chooser.design_of(picks));
  for (const auto& [kept, levels] : {std::pair{std::max<std::size_t>(1, 48 / problem.runs), 2}, {1, 7}}) {
    std::ranges::stable_sort(designs, {}, &Design::variance);
    designs.resize(std::min(kept, designs.size()));
    for (Design& design : designs) design = chooser.refined(design, levels);
  }
  std::vector<Run> runs = chooser.runs_of(designs.front());
  for (std::size_t i = 0; i < runs.size(); ++i)
    runs[i] = problem.space.rounded(designs.front().styles[i], runs[i]);
  std::ranges::stable_sort(runs, {}, &Run::compute);
  return runs;
}

}  // namespace isoflop
