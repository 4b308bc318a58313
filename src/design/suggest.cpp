#include "isoflop/suggest.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "design/choose_runs.hpp"
#include "fit/solution.hpp"
#include "plan/row_solver.hpp"

namespace isoflop {
namespace {

constexpr std::size_t usual_runs = 6;
constexpr double assumed_noise = 0.01;
/// Keeps the information invertible. A variance near its inverse means that something is not known at all.
constexpr double next_to_nothing = 1e-10;

/// The law to linearise.
struct Basis {
  FitSolution solution;
  Constants constants;
  bool is_fitted;
};

Basis basis_of(const Runs& runs, FitOptions options, std::vector<std::string>& notes) {
  for (;;) {
    try {
      FitSolution solution = solve_fit(runs, options);
      notes = solution.notes;
      const Constants constants = solution.minima.front().constants;
      return {std::move(solution), constants, true};
    } catch (const Unidentified& failure) {
      if (options.start || failure.attempt->kind == FitKind::moe) {
        notes.push_back(
            say("The runs cannot identify a law, so these are chosen to do that, under the constants of {}.",
                options.start ? options.start->name : "ludziejewski"));
        return {*failure.attempt, failure.attempt->minima.front().constants, false};
      }
      options.start = find_law(failure.attempt->kind == FitKind::overfit ? "lovelace" : "besiroglu");
    }
  }
}

std::vector<double> residuals_of(const FitSolution& solution, const Constants& constants) {
  const Predictor predict = predictor_of(solution.shape.law(), constants);
  return column_of(solution.rows, [&](const Run& run) { return std::log(run.loss / predict(run)); });
}

/// A law that is not identified may still pass through the runs as well as any.
double noise_of(const Basis& basis, std::vector<std::string>& notes) {
  const auto& [shape, rows, minima, remarks, kind] = basis.solution;
  if (rows.size() <= shape.free.count()) {
    notes.push_back(formatted("The runs are too few to show their noise, so it is taken to be {}%.",
                              100 * assumed_noise));
    return assumed_noise;
  }
  double squares = 0;
  for (const double residual : residuals_of(
           basis.solution,
           basis.is_fitted ? basis.constants : descend(FitData(rows), shape, basis.constants).constants))
    squares += residual * residual;
  return std::sqrt(squares / static_cast<double>(rows.size() - shape.free.count()));
}

Solution best_under(Law law, const Constants& constants, const Study& target) {
  law.constants = constants;
  const Row row = row_of(target, law);
  return RowSolver(target, law).solve(Question::budget, {&row, 1}, RowSolver::Sizes::any).front();
}

/// The slopes of ln(best size), with the best choices held.
Eigen::VectorXd slopes_of_answer(const Slopes& slopes, const Law& law, const Solution& best,
                                 const Study& target) {
  constexpr double step = 1e-6;
  const Law as_chosen = with_choices(law, best.choices);
  Eigen::VectorXd result(slopes.count());
  for (Eigen::Index i = 0; i < slopes.count(); ++i) {
    result[i] = std::log(best_under(as_chosen, slopes.moved(i, step), target).params /
                         best_under(as_chosen, slopes.moved(i, -step), target).params) /
                (2 * step);
  }
  if (!(result.norm() > 0))
    reject(
        "<compute>: under this law the best size there is held by a limit, so no run can narrow it; give "
        "another budget");
  return result;
}

/// If the target repeats data and no run has, the decay becomes one more constant to learn. Returns its place
/// among the free ones.
std::optional<Eigen::Index> free_borrowed_decay(FitShape& shape, const Solution& best,
                                                const FitOptions& fit) {
  const auto is_decay = [](const auto& fixed) { return with_dashes(fixed.first) == "repeat-decay"; };
  if (!(best.epochs > 1) || !discounts_repeats(shape.law()) || std::ranges::any_of(fit.fixed, is_decay))
    return std::nullopt;
  const std::size_t number = shape.family->number_of("repeat_decay");
  if (shape.free[number]) return std::nullopt;
  shape.free[number] = true;
  return (shape.free << (shape.free.size() - number)).count();
}

std::size_t affordable_runs(std::size_t wanted, double least_cost, double spend,
                            std::vector<std::string>& notes) {
  const auto count = static_cast<std::size_t>(std::min(static_cast<double>(wanted), spend / least_cost));
  if (count < wanted) notes.push_back(formatted("The spend pays for only {} of the {} runs.", count, wanted));
  return count;
}

}  // namespace

Suggestion suggest_runs(const Runs& runs, const SuggestOptions& options, const FitOptions& fit) {
  validate(fit);
  require_sizes_and_tokens(runs);
  Suggestion result;
  const Basis basis = basis_of(runs, fit, result.notes);
  const std::vector<Run>& rows = basis.solution.rows;
  FitShape shape = basis.solution.shape;
  if (shape.free.none()) reject("<fix> holds every constant, so no run can teach anything; hold fewer");
  result.family = basis.solution.kind;
  result.law = shape.law();
  result.law.constants = basis.constants;
  result.noise = noise_of(basis, result.notes);

  Study target;
  target.goal = fit.compute;
  target.unique_tokens = options.unique_tokens;
  target.max_epochs = options.max_epochs;
  const Solution best = best_under(result.law, basis.constants, target);
  if (!best.feasible()) reject("<compute>: nothing is feasible there under this law; give another budget");
  result.best_params = best.params;
  const auto borrowed = free_borrowed_decay(shape, best, fit);

  const double most_epochs =
      std::ranges::max(column_of(rows, [](const Run& run) { return run.tokens / run.unique_tokens; }));
  result.repeats = most_epochs > 1 || options.unique_tokens < infinity;
  const double least_params = std::ranges::min(rows, {}, &Run::params).params;
  RunSpace space(result.law, least_params, options.ratios,
                 result.repeats ? std::max(most_epochs, most_reliable_epochs) : 1);
  const std::vector<std::pair<Style, Run>> grid = space.grid(options.spend);
  if (grid.empty()) {
    reject(
        "<spend>: the smallest run, {} parameters on {} tokens each, takes {} FLOP, and this is only {}; "
        "spend more, or lower <ratios>",
        format_count(least_params, 3), format_number(options.ratios.low),
        format_number(space.smallest({options.ratios.low, 1, 0}).compute, 3),
        format_number(options.spend, 3));
  }
  std::vector<Run> all = rows;
  double least_cost = infinity;
  for (const auto& [style, run] : grid) least_cost = std::min(least_cost, all.emplace_back(run).compute);

  const Eigen::MatrixXd directions = independent_directions(shape, basis.constants, all);
  Slopes slopes(shape, basis.constants, directions, 1e-6);
  const Eigen::MatrixXd so_far = slopes.of(rows);
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(slopes.count(), slopes.count());
  Knowledge answer{so_far.lazyProduct(so_far.transpose()) + (next_to_nothing * identity),
                   slopes_of_answer(slopes, result.law, best, target)};
  if (borrowed) {
    const Eigen::MatrixXd prior = std::max(result.noise, 1e-3) * directions.row(*borrowed);
    answer.information += prior.transpose() * prior;
    result.notes.emplace_back(
        "The target repeats data and no run has, so repeat_decay is taken to be known only to a factor of "
        "e.");
  }
  // The runs that best fix one number need not fix every constant, and `fit` needs them all.
  Knowledge aim = answer;
  if (!basis.is_fitted) {
    aim.wanted.resize(slopes.count(), slopes.count() + 1);
    aim.wanted << answer.wanted, identity * (answer.wanted.norm() / std::sqrt(slopes.count()));
  }

  const std::size_t needed = shape.free.count() + 2 > rows.size() ? shape.free.count() + 2 - rows.size() : 0;
  const std::size_t count = affordable_runs(options.runs > 0 ? options.runs : std::max(usual_runs, needed),
                                            least_cost, options.spend, result.notes);
  result.runs = choose_runs({space, slopes, aim, grid, count, options.spend}, fit.seed);
  const Eigen::MatrixXd added = slopes.of(result.runs);
  if (!basis.is_fitted && !(aim.variance(added) < 1e-2 * aim.wanted.squaredNorm() / next_to_nothing))
    reject("no {} such run{} could identify the law; raise <runs> or <spend>, or widen <ratios>", count,
           count == 1 ? "" : "s");
  result.error_before =
      basis.is_fitted ? result.noise * std::sqrt(answer.variance(added.leftCols(0))) : infinity;
  result.error_after = result.noise * std::sqrt(answer.variance(added));

  // The start's losses may be on another scale than the table's.
  const double level = basis.is_fitted ? 1 : std::exp(median(residuals_of(basis.solution, basis.constants)));
  for (Run& run : result.runs) run.loss *= level;
  for (const Run& run : result.runs) result.spent += run.compute;
  if (result.spent < 0.9 * options.spend)
    result.notes.push_back(
        say("Larger runs would narrow it less, so some is left unspent; more <runs> would use that."));
  if (Groups(rows).count < rows.size())
    result.notes.emplace_back(
        "Checkpoints count here as runs of their own, so the intervals are too narrow; those of the fit are "
        "not.");
  return result;
}

}  // namespace isoflop
