#include "report/findings.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "model/evaluator.hpp"
#include "report/phrases.hpp"
#include "solver/layout.hpp"

namespace isoflop {
namespace {

/// Whether it is memory, and not `params`, that rules out larger models.
bool is_held_by_memory(const Study& study) {
  const auto typed = study.settings.find("params");
  const double largest =
      typed != study.settings.end() ? Axis::parse(typed->second).back() : default_sizes().back();
  return study.max_memory.front() < infinity && (study.max_memory.front() / study.bytes_per_param < largest ||
                                                 std::ranges::any_of(study.laws, has_total_params));
}

std::string constraint_text(Constraint constraint, const Study& study) {
  const double unique = study.unique_tokens.front();
  switch (constraint) {
    case Constraint::token_cap:
      return formatted("the cap of {} tokens", short_count(unique * study.max_epochs.front()));
    case Constraint::unique_tokens: return formatted("having only {} unique tokens", short_count(unique));
    case Constraint::smallest_size: return "the smallest size allowed, " + short_count(study.params.front());
    case Constraint::largest_size:
      if (const double bytes = study.max_memory.front(); is_held_by_memory(study))
        return formatted("the {} of memory", memory_text(bytes));
      return "the largest size allowed, " + short_count(study.params.back());
    case Constraint::irreducible_loss: break;
  }
  return "the law's irreducible loss";
}

std::string lifted_text(const Lifted& lifted, const Plan& plan, const Study& study, const Law& law) {
  const auto& [constraint, freer, partner, cost] = lifted;
  const std::string amount = is_worth_mentioning(cost, plan.best)
                                 ? share_text(cost, plan.best, study.economics)
                                 : "next to nothing at this loss";
  // Where repeats are worthless, the corpus is itself the cap.
  const bool whole_limit = constraint == Constraint::unique_tokens && study.decays().front() > 0;
  const bool on_size = constraint == Constraint::smallest_size || constraint == Constraint::largest_size;
  std::string text = formatted("The plan is held by {}, which costs {}. Without it",
                               constraint_text(constraint, study), amount);
  if (whole_limit) text = formatted("The whole limit on data costs {}. With unlimited fresh data", amount);
  if (partner) {
    text = formatted("The plan is held by {} and by {}; together they cost {}. Without them",
                     constraint_text(constraint, study), constraint_text(*partner, study), amount);
  }
  text += formatted("{} the plan{} would be {}",
                    on_size && !study.refines() ? ", and with any size allowed," : "",
                    study.training_only && plan.best.serving_compute > 0 ? " for the same total cost" : "",
                    model_text(freer, law));
  if (study.question == Question::budget)
    text +=
        formatted(", and its loss {} lower", format_number(std::max(0.0, plan.best.loss - freer.loss), 2));
  return text + ".";
}

void add_data_findings(const Solution& best, const Study& study, std::vector<std::string>& findings) {
  const double unique = study.unique_tokens.front();
  if (is_worth_mentioning(best.data_value, best)) {
    findings.push_back(formatted("Another {} unique tokens would be worth up to {}.",
                                 short_count(study.more_tokens.value_or(unique * usual_growth_of_data)),
                                 amount_text(best.data_value, study.economics)));
  }
  if (best.data_wall > 0) {
    findings.push_back(formatted(
        "The cap of {} tokens starts to bind at a budget of {}{}.",
        short_count(unique * (study.decays().front() > 0 ? study.max_epochs.front()
                                                         : std::min(1.0, study.max_epochs.front()))),
        amount_text(best.data_wall, study.economics),
        study.training_only && best.serving_compute > 0 ? " for training and serving" : ""));
  }
}

}  // namespace

std::vector<std::string> findings_of(const Plan& plan, const Study& study, const Law& law) {
  std::vector<std::string> findings;
  const auto is_cap = [&](const Lifted& lifted) {
    return lifted.constraint != Constraint::unique_tokens || study.decays().front() == 0;
  };
  if (std::ranges::none_of(plan.lifted, is_cap) && (plan.best.status & status::overfits) == 0)
    findings.push_back(formatted("Only the {} binds: no cap on tokens or size does.",
                                 study.question == Question::budget ? "budget" : "target"));
  std::vector<Lifted> lifted = plan.lifted;
  std::ranges::stable_partition(lifted, is_cap);
  for (const Lifted& one : lifted) findings.push_back(lifted_text(one, plan, study, law));
  add_data_findings(plan.best, study, findings);

  // A rival that costs the same is this plan, or as good as.
  if (const auto& rival = plan.train_only; rival && std::abs(plan.saving()) >= 5e-4) {
    const double saved = std::abs(rival->total_compute() - plan.best.total_compute());
    findings.push_back(
        formatted("Ignoring serving, the same loss is cheapest with {}. Trained and served, that would "
                  "cost {} {} than this plan ({} against {}).",
                  model_text(*rival, law), amount_text(saved, study.economics),
                  plan.saving() > 0 ? "more" : "less", amount_text(rival->total_compute(), study.economics),
                  amount_text(plan.best.total_compute(), study.economics)));
  }
  return findings;
}

std::string infeasible_text(const Plan& plan, const Study& study, const Law& law) {
  if (study.unique_tokens.front() * study.max_epochs.front() < 1)
    return "Infeasible: the token cap is under one token.";
  const double memory = study.max_memory.front();
  Evaluator evaluator(law);
  if (evaluator.run(row_of(study, law).scenario, study.aspect, {study.params.front(), 1}).total_params >
      memory / study.bytes_per_param)
    return formatted("Infeasible: even {} parameters do not fit in {}.", short_count(study.params.front()),
                     memory_text(memory));
  if (!plan.shortfall) {
    return formatted("Infeasible: even at {} parameters, {}.", short_count(study.params.front()),
                     study.inference_tokens.front() > 0 ? "serving leaves nothing of the budget for training"
                                                        : "the budget does not pay for one token");
  }
  return formatted(
      "Out of reach: the lowest loss that any amount of compute can reach is {}, held there by {}{}.{}",
      format_loss(plan.shortfall->lowest_loss), constraint_text(plan.shortfall->held_by, study),
      plan.shortfall->also_held_by ? formatted(", and by {}; both must be lifted",
                                               constraint_text(*plan.shortfall->also_held_by, study))
                                   : "",
      plan.goal <= law.constants.E
          ? formatted(" No model gets below E = {}.", format_number(law.constants.E, 7))
          : "");
}

}  // namespace isoflop
