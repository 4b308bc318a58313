#include "fit/solution.hpp"

#include <algorithm>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "fit/identify.hpp"
#include "formula/make_form.hpp"

namespace isoflop {
namespace {

bool has_repeats(std::span<const Run> rows) {
  return std::ranges::any_of(rows, [](const Run& run) { return run.tokens > run.unique_tokens; });
}

double experts_of(const Run& run) { return run.total_params / run.params; }

/// Holds what `fixed` names, and ties the exponents. Returns the constants with those values.
Constants hold(const FitOptions& options, FitShape& shape) {
  Constants held = shape.law().constants;
  std::set<std::size_t> seen;
  for (const auto& [name, value] : options.fixed) {
    blame(option("fix"), [&, &name = name, &value = value] {
      const bool is_floor = lowercase(name) == "floor" && shape.law().family != Family::formula;
      const std::size_t number = shape.family->number_of(is_floor ? "E" : name);
      const ConstantKey& key = shape.key(number);
      if (!seen.insert(number).second) reject("{} is given twice", key.name);
      if (std::isnan(value) && key.member != nullptr && key.required &&
          !(options.start && find_key(*options.start, key.name)))
        reject("write {}=value, or take its value from a law with <start>", key.name);
      if (!std::isnan(value)) key.of(held) = value;
      key.limit.check(key.name, key.of(held));
      shape.free[number] = false;
    });
  }
  if (!options.tie_exponents) return held;
  auto& free = shape.free;
  if (shape.law().family == Family::formula)
    reject("<tie-exponents> is not for a formula; use one name for both exponents");
  if (!free[coordinate::alpha] && !free[coordinate::beta] && held.alpha != held.beta)
    reject("<tie-exponents> contradicts <fix> with two different exponents; keep one");
  if (!free[coordinate::beta]) held.alpha = held.beta;
  free[coordinate::alpha] = free[coordinate::alpha] && free[coordinate::beta];
  free[coordinate::beta] = false;
  return held;
}

/// One family, on its way to a solution.
class Attempt {
 public:
  Attempt(std::vector<Run> rows, const FitOptions& options, FitKind kind, FitFamily family)
      : options_(options),
        solution_{{{},
                   options.tie_exponents,
                   options.delta,
                   options.raw_residuals,
                   std::make_shared<const FitFamily>(std::move(family))},
                  std::move(rows),
                  {},
                  {},
                  kind} {
    for (std::size_t number = 0; number < shape().count(); ++number) shape().free[number] = true;
    if (discounts_repeats(shape().law())) set_free("repeat_decay", has_repeats(solution_.rows));
  }

  FitShape& shape() { return solution_.shape; }
  void set_free(std::string_view name, bool free) { shape().free[shape().family->number_of(name)] = free; }

  FitSolution solve() {
    held_ = hold(options_, shape());
    if (options_.free_gamma && !shape().free[coordinate::gamma])
      reject("<free-gamma> and <fix=gamma> contradict each other; keep one");
    if (const auto fault = design_fault(solution_.rows, shape())) give_up(*fault);
    std::optional<std::size_t> vague = search();
    if (vague && solution_.kind == FitKind::chinchilla && shape().free[coordinate::log_excess_decay]) {
      const double with_discount = solution_.minima.front().objective;
      shape().free[coordinate::log_excess_decay] = false;
      held_.excess_decay = infinity;
      const auto still_vague = search();
      if (solution_.minima.front().objective <= (1.1 * with_discount) + 1e-12) vague = still_vague;
      solution_.notes.emplace_back("The runs show no discount on excess parameters, so the law has none.");
    }
    // A formula may have constants that only act together, and still predict well.
    if (vague && shape().law().family != Family::formula) give_up(undetermined_fault(shape(), *vague));
    if (vague)
      solution_.notes.push_back(say("The runs say next to nothing of {0} on its own; consider <fix={0}>.",
                                    shape().key(*vague).name));
    if (solution_.minima.front().objective == infinity && shape().law().family == Family::formula)
      reject(
          "no law can be fitted: at its starting constants the loss is NaN or not positive for some of the "
          "runs; start from others");
    if (!solution_.minima.front().converged)
      reject(
          "no law can be fitted: the search does not settle; hold a constant, as in <fix={}={}>, or check "
          "the losses",
          shape().key(0).name,
          shape().law().family == Family::formula ? format_number(shape().key(0).of(held_)) : "1.69");
    return solution_;
  }

 private:
  [[noreturn]] void give_up(const std::string& fault) {
    solution_.minima = {{held_}};
    throw Unidentified(fault, solution_);
  }

  /// The law's own minimum is the lowest one, or with a start the one that it leads to.
  std::optional<std::size_t> search() {
    std::vector<Minimum>& minima = solution_.minima;
    minima = best_minima(solution_.rows, shape(), held_, options_.threads);
    if (options_.start && options_.start->family == shape().law().family) {
      const Minimum nearest = descend(FitData(solution_.rows), shape(), held_);
      if (nearest.converged && nearest.objective < 1.1 * minima.front().objective) {
        std::erase_if(minima, [&](const Minimum& other) {
          return std::abs((other.objective / nearest.objective) - 1) < 1e-6;
        });
        minima.insert(minima.begin(), nearest);
      }
    }
    if (minima.front().objective == infinity) return std::nullopt;
    return undetermined(solution_.rows, shape(), minima.front().constants);
  }

  const FitOptions& options_;
  FitSolution solution_;
  Constants held_;
};

/// An empty law of a family, with whatever the start has of its constants.
Law starting_law(Family family, const FitOptions& options) {
  Law law{.name = "", .source = "", .constants = Constants(), .fitted = {}, .draws = {}, .family = family};
  if (family == Family::overfit) law.constants.repeat_decay = infinity;
  for (const ConstantKey& key : keys_of(law)) {
    if (const auto given = options.start ? find_key(*options.start, key.name) : std::nullopt)
      key.of(law.constants) = given->of(options.start->constants);
  }
  return law;
}

FitSolution fit_chinchilla(const Runs& runs, const FitOptions& options) {
  Attempt attempt(runs.rows, options, FitKind::chinchilla,
                  FitFamily(starting_law(Family::chinchilla, options)));
  attempt.set_free("gamma", options.free_gamma);
  attempt.set_free("excess_decay", has_repeats(runs.rows));
  return attempt.solve();
}

FitSolution fit_overfit(const Runs& runs, const FitOptions& options) {
  Attempt attempt(runs.rows, options, FitKind::overfit, FitFamily(starting_law(Family::overfit, options)));
  for (const char* power : {"repeat_power", "size_power", "unique_power"})
    attempt.set_free(power, options.free_powers);
  const bool fixes_penalty =
      std::ranges::any_of(options.fixed, [](const auto& one) { return lowercase(one.first) == "p"; });
  if (!has_repeats(runs.rows) && (!fixes_penalty || options.free_powers))
    reject(
        "the overfit family needs runs that repeat data; name their <unique-tokens-column>, or hold the "
        "penalty, as in <fix=P=0.002857>");
  return attempt.solve();
}

FitSolution fit_formula(const Runs& runs, const FitOptions& options) {
  const Form& form = *options.start->form;
  if (!std::ranges::all_of(runs.rows,
                           [&](const Run& run) { return run.choices.size() == form.choices.size(); }))
    reject("each run needs a value for each of the formula's choices, from the columns of those names");
  Attempt attempt(runs.rows, options, FitKind::formula, FitFamily(*options.start));
  // Those of the costs alone cannot be fitted to losses.
  for (std::size_t number = 0; number < form.constants.size(); ++number)
    attempt.shape().free[number] = attempt.shape().family->code->matters[number];
  return attempt.solve();
}

/// The counts of experts that the runs have, or a few from their range.
std::vector<double> expert_counts(std::span<const Run> rows) {
  std::set<double> counts;
  for (const Run& run : rows) counts.insert(round_to_digits(experts_of(run), 3));
  if (counts.size() <= 16) return {counts.begin(), counts.end()};
  std::vector<double> some(8);
  for (std::size_t i = 0; i < some.size(); ++i)
    some[i] = round_to_digits(
        *counts.begin() * std::pow(*counts.rbegin() / *counts.begin(), static_cast<double>(i) / 7), 3);
  some.erase(std::unique(some.begin(), some.end()), some.end());
  return some;
}

FitSolution fit_moe(const Runs& runs, const FitOptions& options) {
  std::vector<Run> rows = runs.rows;
  for (Run& run : rows) {
    if (std::isnan(run.total_params) && run.choices.size() == 1)
      run.total_params = run.choices.front() * run.params;
    if (std::isnan(run.total_params))
      reject(
          "the moe family needs both active and total parameters; name them with <params-column> and "
          "<total-params-column>");
    if (experts_of(run) < 0.999)
      reject("{}: the run has fewer total parameters than active ones", runs.place(run));
    run.choices = {std::max(1.0, experts_of(run))};
  }
  Law law = find_law("ludziejewski");
  Form form{{"loss", law.form->loss.text}};
  form.total_params.text = "experts * N";
  form.constants = law.form->constants;
  form.choices = {{"experts", expert_counts(rows)}};
  form.parts = {*std::ranges::find(law.form->parts, "e", &Formula::name)};
  law.form = make_form(std::move(form));
  law.caution.clear();

  const std::size_t levels = count_distinct(column_of(rows, experts_of));
  const std::vector<std::string> interactions{"delta", "gamma", "omega", "zeta"};
  const auto solved = [&](bool with_saturation) {
    Attempt attempt(rows, options, FitKind::moe, FitFamily(law, interactions));
    for (const std::string& name : interactions) attempt.set_free(name, levels > 1);
    for (const char* name : {"e_start", "e_max"}) attempt.set_free(name, with_saturation);
    FitSolution solution = attempt.solve();
    solution.notes.push_back(
        say("In this law experts is total over active parameters, which is less than a count of experts if "
            "some parameters are shared. To fit counts, give <start=ludziejewski>."));
    return solution;
  };
  FitSolution plain = solved(false);
  if (levels == 1)
    plain.notes.emplace_back("Every run has the same count of experts, so their effect is ludziejewski's.");
  if (levels < 5) return plain;
  try {
    FitSolution full = solved(true);
    if (full.minima.front().objective < (0.9 * plain.minima.front().objective) - 1e-20) return full;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the plain fit stands
  }
  return plain;
}

/// The family that the options leave no doubt about.
std::optional<FitKind> kind_asked(const Runs& runs, const FitOptions& options) {
  const auto names = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::any_of(options.fixed, [&](const auto& one) {
      return std::ranges::count(wanted, with_dashes(one.first)) > 0;
    });
  };
  const bool from_formula = options.start && options.start->family == Family::formula;
  if (options.family &&
      (from_formula ? options.family != FitKind::formula : options.start && options.family == FitKind::moe))
    reject("<family> and <start> name different kinds of law; keep one");
  if (options.family == FitKind::formula && !from_formula)
    reject("a formula comes from a law file; name it with <start>");
  if (options.family) return options.family;
  if (options.start) return static_cast<FitKind>(options.start->family);
  if (options.free_gamma || names({"gamma", "repeat-decay", "excess-decay"})) return FitKind::chinchilla;
  if (options.free_powers || names({"p", "repeat-power", "size-power", "unique-power"}))
    return FitKind::overfit;
  if (std::ranges::any_of(runs.rows, [](const Run& run) { return std::abs(experts_of(run) - 1) > 0.01; }))
    return FitKind::moe;
  return has_repeats(runs.rows) ? std::nullopt : std::optional(FitKind::chinchilla);
}

FitSolution better_on_repeats(const Runs& runs, const FitOptions& options) {
  std::optional<FitSolution> overfit;
  try {
    overfit = fit_overfit(runs, options);
  } catch (const InputError&) {
    return fit_chinchilla(runs, options);
  }
  std::optional<FitSolution> discounted;
  try {
    discounted = fit_chinchilla(runs, options);
  } catch (const InputError& error) {
    overfit->notes.push_back(
        formatted("The overfit family is chosen, as under chinchilla {}.", error.what()));
    return *overfit;
  }
  const double objective = overfit->minima.front().objective;
  const double rival = discounted->minima.front().objective;
  const bool overfits = objective < 0.9 * rival;
  FitSolution& chosen = overfits ? *overfit : *discounted;
  chosen.notes.push_back(
      say("The {} family is chosen: the objective is {} under overfit and {} under chinchilla, and overfit "
          "must lower it by a tenth. <family> overrides that.",
          overfits ? "overfit" : "chinchilla", format_number(objective, 3), format_number(rival, 3)));
  return chosen;
}

}  // namespace

Unidentified::Unidentified(const std::string& fault, FitSolution tried)
    : InputError(say("no law can be fitted: {}. <@suggest> proposes runs that would do", fault)),
      attempt(std::make_shared<const FitSolution>(std::move(tried))) {}

FitSolution solve_fit(const Runs& runs, const FitOptions& options) {
  const std::optional<FitKind> kind = kind_asked(runs, options);
  if (!kind) return better_on_repeats(runs, options);
  if (options.free_gamma && kind != FitKind::chinchilla)
    reject("<free-gamma> is only for <family=chinchilla>");
  if (options.free_powers && kind != FitKind::overfit) reject("<free-powers> is only for <family=overfit>");
  constexpr std::array fits{fit_chinchilla, fit_overfit, fit_formula, fit_moe};
  return fits[static_cast<std::size_t>(*kind)](runs, options);
}

}  // namespace isoflop
