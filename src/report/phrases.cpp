#include "report/phrases.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "model/family.hpp"

namespace isoflop {
namespace {

/// 1,230 and then 1.23M.
std::string short_amount(double value) {
  if (value >= 999'500 && value < 1e15) return short_count(value);
  return value >= 100 && value < 1e15 ? format_grouped(round_to_digits(value, 3)) : format_number(value, 3);
}

std::string cost_text(double flop, std::optional<double> hours, std::optional<double> dollars) {
  std::string text = format_number(flop, 3) + " FLOP";
  if (hours) text += formatted(", {} GPU-hours", short_amount(*hours));
  if (dollars) text += ", " + dollars_text(*dollars);
  return text;
}

}  // namespace

std::string short_count(double value) { return format_count(value, 3); }

std::string dollars_text(double dollars) {
  return "$" + (dollars >= 0.01 && dollars < 100 ? formatted("{:.2f}", round_to_digits(dollars, 3))
                                                 : short_amount(dollars));
}

std::string amount_text(double flop, const Economics& economics) {
  const auto dollars = economics.dollars(flop);
  return dollars ? dollars_text(*dollars) : format_number(flop, 3) + " FLOP";
}

std::string share_text(double flop, const Solution& of, const Economics& economics) {
  return formatted("{} ({}%)", amount_text(flop, economics),
                   format_number(100 * flop / of.total_compute(), 2));
}

std::string training_text(const Bill& bill) {
  return cost_text(bill.training_compute, bill.training_gpu_hours, bill.training_dollars) +
         (bill.training_days ? formatted(", {} days", format_number(*bill.training_days, 3)) : "");
}

std::string serving_text(const Bill& bill) {
  return cost_text(bill.serving_flop, bill.serving_gpu_hours, bill.serving_dollars);
}

std::string total_text(const Bill& bill) {
  if (bill.total_dollars) return dollars_text(*bill.total_dollars);
  if (bill.training_gpu_hours)
    return short_amount(*bill.training_gpu_hours + bill.serving_gpu_hours.value_or(0)) + " GPU-hours";
  return format_number(bill.total_compute(), 3) + " FLOP";
}

std::string memory_text(double bytes, int digits) {
  constexpr std::string_view prefixes = "kMGTP";
  const auto power = static_cast<std::size_t>(std::clamp(std::log10(bytes) / 3, 1.0, 5.0));
  return formatted("{}{}B", format_number(bytes / std::pow(1000, power), digits), prefixes[power - 1]);
}

std::string format_loss(double loss) {
  return loss < 1e3 && loss > 1e-2 ? formatted("{:.4f}", loss) : format_number(loss, 5);
}

std::string format_percent(double share) { return format_number(100 * share, 3) + "%"; }

std::string model_text(const Solution& solution, const Law& law) {
  return formatted("{} parameters on {} tokens{}", short_count(solution.params), short_count(solution.tokens),
                   solution.choices.empty() ? "" : formatted(" ({})", choices_text(solution, law)));
}

std::string match_phrase(const Model& model) {
  return formatted("as good as {} on {} tokens", short_count(model.params),
                   std::isnan(model.tokens) ? "its compute-optimal" : short_count(model.tokens));
}

std::string tokens_text(const Solution& solution) {
  const std::string epochs = format_number(solution.epochs, 3);
  return formatted("{} ({} per parameter{})", short_count(solution.tokens),
                   format_number(solution.tokens_per_param, 3),
                   solution.epochs > 0 ? formatted(", {} epoch{}", epochs, epochs == "1" ? "" : "s") : "");
}

std::string choices_text(const Solution& solution, const Law& law) {
  std::vector<std::string> parts;
  parts.reserve(solution.choices.size());
  for (const double value : solution.choices)
    parts.push_back(formatted("{}={}", choices_of(law)[parts.size()].name, format_number(value, 6)));
  return join(parts);
}

bool opinions_differ(const Plan& plan) {
  const auto apart = [](double a, double b) { return a > 2 * b || b > 2 * a; };
  const auto differ = [&](const Solution& a, const Solution& b) {
    return apart(a.params, b.params) || apart(a.epochs, b.epochs);
  };
  return std::ranges::any_of(plan.opinions, [&](const Opinion& one) {
    return differ(one.solution, plan.best) || differ(one.solution, plan.opinions.front().solution);
  });
}

std::string opinions_text(const Plan& plan, const Law& law) {
  std::vector<std::string> parts;
  for (const auto& [name, other] : plan.opinions) {
    if (!other.feasible()) continue;
    const double spent = other.total_compute() / plan.best.total_compute();
    parts.push_back(formatted(
        "{} advises {} parameters for {} epochs{}", name, format_count(other.params, 3),
        format_number(other.epochs, 3),
        spent < 0.95 ? formatted(", and spends only {} of the compute", format_percent(spent)) : ""));
  }
  return formatted("Second opinion: {} was not fitted on repeated data. Of the laws that were, {}. {}",
                   law.name, join(parts, "; "),
                   opinions_differ(plan) ? "These differ by over a factor of two, so do not rely on this "
                                           "plan until you have runs of your own that repeat data."
                                         : "All three agree to within a factor of two.");
}

std::vector<std::string> assumptions_of(const Study& study) {
  const Economics& economics = study.economics;
  std::vector<std::string> parts;
  if (study.unique_tokens.front() < infinity) {
    parts.push_back(format_count(study.unique_tokens.front()) + " unique tokens");
    if (study.max_epochs.front() < infinity)
      parts.push_back(formatted("at most {} epoch{}", format_number(study.max_epochs.front()),
                                study.max_epochs.front() == 1 ? "" : "s"));
    if (study.repeat_decay) parts.push_back("repeat decay " + format_number(study.repeat_decay->front()));
  }
  if (study.inference_tokens.front() > 0)
    parts.push_back(
        format_count(economics.traffic ? economics.traffic->tokens : study.inference_tokens.front()) +
        " tokens served");
  if (study.context.front() > 0) parts.push_back("context " + format_grouped(study.context.front()));
  if (const double bytes = study.max_memory.front(); bytes < infinity)
    parts.push_back(formatted("weights within {} ({} parameters)", memory_text(bytes),
                              format_count(bytes / study.bytes_per_param)));
  if (const auto given = study.settings.find("constant"); given != study.settings.end())
    parts.push_back(on_one_line(trim(given->second)));
  if (const auto& hardware = economics.hardware) {
    parts.push_back(formatted("{} ({} TFLOP/s) at {} MFU", hardware->name,
                              format_number(hardware->peak / 1e12), format_percent(hardware->mfu)));
  }
  return parts;
}

Cells quantile_row(const std::string& name, const std::vector<double>& values,
                   const std::function<std::string(double)>& format) {
  Cells row{name};
  for (const double value : values) row.push_back(format(value));
  return row;
}

void write_uncertainty(Document& out, const Uncertainty& uncertainty, const Economics& economics,
                       const Cells& first) {
  const auto amount = [&](double flop) { return std::isnan(flop) ? "none" : amount_text(flop, economics); };
  const auto rough = [](double value) { return format_number(value, 2); };
  const std::string feasible =
      uncertainty.feasible_share < 1
          ? formatted(", {} of which are feasible", format_percent(uncertainty.feasible_share))
          : "";
  const std::string draws = format_grouped(static_cast<double>(uncertainty.draws));
  if (uncertainty.feasible_share == 0) {
    out.notes({formatted("None of the law's {} bootstrap draws is feasible.", draws)});
    return;
  }
  out.notes({formatted("Over the law's {} bootstrap draws{}:", draws, feasible)});
  std::vector<Cells> rows{quantile_row("quantile", uncertainty.quantiles, format_percent)};
  if (!first.empty()) rows.push_back(first);
  rows.push_back(quantile_row("best size", uncertainty.params, short_count));
  rows.push_back(quantile_row("best tokens", uncertainty.tokens, short_count));
  if (uncertainty.regret.empty()) {
    rows.push_back(quantile_row("cost", uncertainty.total_compute, amount));
  } else {
    rows.push_back(quantile_row("best loss", uncertainty.loss, format_loss));
    if (first.empty()) rows.push_back(quantile_row("regret", uncertainty.regret, rough));
  }
  for (const auto& [name, values] : {std::pair{"cost of regret", &uncertainty.regret_compute},
                                     {"cost of the data limit", &uncertainty.data_cost},
                                     {"worth of more data", &uncertainty.data_value},
                                     {"cap binds from", &uncertainty.data_wall}}) {
    if (first.empty() && std::ranges::any_of(*values, [](double flop) { return flop > 0; }))
      rows.push_back(quantile_row(name, *values, amount));
  }
  out.table(rows, "  ");

  std::string text = first.empty() && !uncertainty.regret.empty()
                         ? "Regret is what this plan gives away if a draw is the truth. "
                         : "";
  if (uncertainty.params.size() > 1 && uncertainty.params.back() < uncertainty.params.front() * 1.001)
    text +=
        "A limit pins the size under all these draws, which does not make the law certain: the other rows "
        "show what is not. ";
  out.paragraph(text + "These assume that the law's form holds out there.");
}

}  // namespace isoflop
