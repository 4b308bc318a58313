#include <algorithm>
#include <cmath>

#include "cli/command.hpp"
#include "cli/plan_report.hpp"
#include "plan/solve.hpp"

namespace isoflop::cli {
namespace {

/// More would not fit on a screen.
constexpr std::size_t most_sizes_shown = 24;

std::vector<Rule> rules_of_thumb(double compute) {
  const auto spending = [&](double params) { return Model{params, compute / (6 * params)}; };
  // Kaplan et al. 2020, with compute in PFLOP/s-days.
  return {{"20-tokens rule", spending(std::sqrt(compute / 120))},
          {"Kaplan's C^0.73", spending(1.3e9 * std::pow(compute / 8.64e19, 0.73))}};
}

int run_plan(const Invocation& invocation) {
  const Settings settings = settings_with_study_file(invocation);
  const bool json = Flags(settings).is_on("json");
  const Study study = study_of(settings, scenario_options());
  PlanReport report{study, plan(study), {}, {}};

  if (study.laws.size() > 1) {
    const auto first =
        std::ranges::find_if(report.plans, [](const Plan& one) { return one.best.feasible(); });
    if (study.question == Question::budget) {
      report.rule_compute = study.goal.front();
    } else if (first != report.plans.end()) {
      report.rule_compute = first->best.training_compute;
    }
    if (report.rule_compute > 0) report.rules = rules_of_thumb(report.rule_compute);
  } else if (!study.refines() && study.params.size() > 1 && study.params.size() <= most_sizes_shown) {
    Study single = study_of_law(study, study.laws.front());
    for (const double size : study.params.values()) {
      single.params = size;
      report.sizes.push_back(solve(single));
    }
  }

  if (json) {
    print_json(plan_json(report));
  } else {
    print_plan(report);
  }
  return 0;
}

}  // namespace

Command plan_command() {
  return {"plan",
          "Find the best model for one budget, or the cheapest for one target",
          "--compute 1e25 --unique-tokens 4T --max-epochs 4",
          "STUDY.toml",
          false,
          scenario_options() + Options{json_option},
          run_plan};
}

}  // namespace isoflop::cli
