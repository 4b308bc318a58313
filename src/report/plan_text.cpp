#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "model/evaluator.hpp"
#include "model/fields.hpp"
#include "plan/cautions.hpp"
#include "report/findings.hpp"
#include "report/phrases.hpp"
#include "report/plan_report.hpp"

namespace isoflop {
namespace {

bool is_budget(const Study& study) { return study.question == Question::budget; }

std::string heading(const Study& study) {
  std::string goal;
  if (study.match) {
    const Model matched =
        study.laws.size() == 1 ? Evaluator(study.laws.front()).completed(*study.match) : *study.match;
    goal = "Cheapest model " + match_phrase(matched);
  } else if (!is_budget(study)) {
    goal = "Cheapest model with loss " + format_number(study.goal.front(), 7);
  } else if (!study.label) {
    goal = formatted("Best model for {} FLOP{}", format_number(study.goal.front(), 3),
                     study.training_only ? " of training" : "");
  } else {
    const double gpus = study.economics.hardware.value_or(Hardware{}).gpus.value_or(1);
    const double amount = study.label->values.front();
    const std::string held = study.label->name == "dollars"
                                 ? dollars_text(amount)
                                 : formatted("{} GPU{} for {} {}", format_grouped(gpus), gpus == 1 ? "" : "s",
                                             format_number(amount), study.label->name);
    goal = formatted("Best model for {} ({} FLOP{})", held, format_number(study.goal.front(), 3),
                     study.training_only ? " of training" : "");
  }
  std::vector<std::string> parts = assumptions_of(study);
  parts.insert(parts.begin(), goal);
  return join(parts) + (study.laws.size() == 1 ? formatted(" (law: {})", study.laws.front().name) : "");
}

std::string band_text(const Solution& best) {
  if (best.params_low == best.params_high) return "only " + short_count(best.params);
  return formatted("{} to {}", short_count(best.params_low), short_count(best.params_high));
}

void write_one(Document& out, const Plan& plan, const Study& study) {
  const Solution& best = plan.best;
  if (!best.feasible()) {
    out.paragraph(infeasible_text(plan, study, study.laws.front()));
    return;
  }
  const Bill bill = bill_of(best, study.economics);
  std::vector<Cells> rows{{"size", short_count(best.params) + " parameters"},
                          {"tokens", tokens_text(best)},
                          {"loss", format_loss(best.loss)},
                          {"training", training_text(bill)}};
  if (!std::isnan(best.total_params))
    rows[0][1] += formatted(" active, {} in all", short_count(best.total_params));
  if (!best.choices.empty())
    rows.insert(rows.begin() + 1, {"choices", choices_text(best, study.laws.front())});
  if (best.serving_compute > 0) {
    rows.push_back({"serving", serving_text(bill)});
    rows.push_back({"total", total_text(bill)});
  }
  if (plan.unspent_compute > 0)
    rows.push_back(
        {"unspent", formatted("{} ({} of the budget)", amount_text(plan.unspent_compute, study.economics),
                              format_percent(plan.unspent_compute / plan.goal))});
  const std::string margin = is_budget(study) && study.within_is_loss
                                 ? formatted("within {} of the loss", format_number(study.within))
                                 : formatted("wasting under {} of the cost", format_percent(study.within));
  rows.push_back({"nearly as good", formatted("{} parameters, {}", band_text(best), margin)});
  out.facts(rows);
}

/// The cells that both comparisons have.
Cells compared(const std::string& name, const Solution& solution, const Study& study) {
  if (!solution.feasible()) return {name, "infeasible"};
  Cells row{name, short_count(solution.tokens), format_number(solution.tokens_per_param, 3)};
  if (study.unique_tokens.front() < infinity) row.push_back(format_number(solution.epochs, 3));
  row.push_back(format_loss(solution.loss));
  row.push_back(total_text(bill_of(solution, study.economics)));
  return row;
}

Cells compared_header(const std::string& name, const Study& study) {
  Cells row{name, "tokens", "per param"};
  if (study.unique_tokens.front() < infinity) row.emplace_back("epochs");
  row.insert(row.end(), {"loss", "cost"});
  return row;
}

std::string behind_text(const Solution& solution, const Solution& best, const Study& study) {
  if (solution.params == best.params && solution.choices == best.choices) return "best";
  std::string wasted =
      "wastes " + (solution.waste > 0 ? share_text(solution.waste, solution, study.economics) : "nothing");
  if (!is_budget(study)) return wasted;
  return formatted("loss {}{}, {}", solution.loss < best.loss ? "" : "+",
                   format_number(solution.loss - best.loss, 2), wasted);
}

void write_choices(Document& out, const PlanReport& report) {
  const Study& study = report.study;
  const Law& law = study.laws.front();
  std::vector<Cells> rows{compared_header("choice", study)};
  rows.back().insert(rows.back().begin() + 1, {"size", "in all"});
  rows.back().emplace_back("against the best");
  for (const Solution& solution : report.choices) {
    Cells& row = rows.emplace_back(compared(choices_text(solution, law), solution, study));
    if (!solution.feasible()) continue;
    row.insert(row.begin() + 1, {short_count(solution.params), short_count(solution.total_params)});
    row.insert(row.end(), {solution.choices == report.plans.front().best.choices
                               ? "best"
                               : behind_text(solution, report.plans.front().best, study),
                           status_text(solution.status)});
  }
  for (Cells& row : rows) {
    if (!has_total_params(law) && row.size() > 2) row.erase(row.begin() + 2);
  }
  out.gap();
  out.table(rows, "  ");
}

void write_sizes(Document& out, const PlanReport& report) {
  const Study& study = report.study;
  const Solution& best = report.plans.front().best;
  std::vector<Cells> rows{compared_header("size", study)};
  rows.back().emplace_back("against the best");
  for (std::size_t i = 0; i < report.sizes.size(); ++i) {
    const Solution& solution = report.sizes[i];
    Cells& row = rows.emplace_back(compared(short_count(study.params[i]), solution, study));
    if (!solution.feasible()) continue;
    row.push_back(behind_text(solution, best, study));
    if (!solution.choices.empty()) row.push_back(choices_text(solution, study.laws.front()));
    row.push_back(status_text(solution.status & ~(status::smallest_size | status::largest_size)));
  }
  out.gap();
  out.table(rows, "  ");
}

void write_laws(Document& out, const PlanReport& report) {
  const Study& study = report.study;
  std::vector<Cells> rows{compared_header("law", study)};
  rows.back().insert(rows.back().begin() + 1, "size");
  rows.back().emplace_back("nearly as good");
  std::vector<std::string> notes;
  std::vector<std::string> reaches;
  std::vector<std::string> costs;
  for (std::size_t i = 0; i < report.plans.size(); ++i) {
    const Plan& plan = report.plans[i];
    const Law& law = study.laws[i];
    Cells& row = rows.emplace_back(compared(plan.law, plan.best, study));
    if (!plan.best.feasible()) {
      notes.push_back(formatted("{}: {}", plan.law, infeasible_text(plan, study, law)));
      continue;
    }
    row.insert(row.begin() + 1, short_count(plan.best.params));
    row.insert(row.end(), {band_text(plan.best), status_text(plan.best.status)});
    if (const auto& spread = plan.uncertainty) {
      notes.push_back(formatted("Over the draws of {}, the best size runs from {} ({}) to {} ({}).", plan.law,
                                short_count(spread->params.front()),
                                format_percent(spread->quantiles.front()), short_count(spread->params.back()),
                                format_percent(spread->quantiles.back())));
    }
    if (is_worth_mentioning(plan.best.data_cost, plan.best))
      costs.push_back(formatted("{} under {}", amount_text(plan.best.data_cost, study.economics), plan.law));
    if (!plan.best.choices.empty())
      notes.push_back(formatted("{} chooses {}.", plan.law, choices_text(plan.best, law)));
    if (!law.caution.empty()) notes.push_back(law.caution);
    if (const auto caution = compute_caution(law)) notes.push_back(*caution);
    const double reach = law.fitted ? plan.best.training_compute / law.fitted->compute.high : 0;
    if (reach > near_enough_to_fitted)
      reaches.push_back(formatted("{} {} times", plan.law, format_rough(reach)));
  }
  for (const Rule& rule : report.rules) {
    rows.push_back({rule.name, short_count(rule.model.params), short_count(rule.model.tokens),
                    format_number(rule.model.tokens / rule.model.params, 3), ""});
  }
  out.table(rows, "  ");
  if (!costs.empty()) notes.insert(notes.begin(), formatted("The limit on data costs {}.", join(costs)));
  if (!report.rules.empty())
    notes.push_back(formatted("The two rules of thumb spend {} FLOP on training alone, with no caps.",
                              format_number(report.rule_compute, 3)));
  if (!reaches.empty())
    notes.push_back(
        formatted("This extrapolates past the compute that the laws were fitted on: {}.", join(reaches)));
  notes.emplace_back(incomparable_losses);
  out.notes(notes);
}

}  // namespace

Document PlanReport::document() const {
  Document out;
  out.title(heading(study));
  out.gap();
  if (plans.size() > 1) {
    write_laws(out, *this);
    return out;
  }
  const Plan& plan = plans.front();
  write_one(out, plan, study);
  if (!plan.best.feasible()) {
    if (plan.uncertainty) write_uncertainty(out, *plan.uncertainty, study.economics);
    return out;
  }
  const Law& law = study.laws.front();
  if (!sizes.empty()) write_sizes(out, *this);
  if (!choices.empty()) write_choices(out, *this);
  out.section("What binds, and what that costs", findings_of(plan, study, law));
  std::vector<std::string> cautions = cautions_for(plan.best, law);
  if (!plan.opinions.empty()) cautions.push_back(opinions_text(plan, law));
  if (cautions.empty() && !plan.uncertainty)
    cautions.emplace_back(law.fitted ? "This lies within or near the runs that the law was fitted on."
                                     : "The law does not say what runs it was fitted on.");
  out.section("How far to trust it", cautions);
  if (plan.uncertainty) write_uncertainty(out, *plan.uncertainty, study.economics);
  return out;
}

}  // namespace isoflop
