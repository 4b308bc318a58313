#include "report/fit_report.hpp"

#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "fit/sample.hpp"
#include "model/family.hpp"
#include "report/phrases.hpp"

namespace isoflop {
namespace {

std::string signed_percent(double share) {
  return (share > 0 ? "+" : "") + format_number(100 * share, 2) + "%";
}

Json run_json(const Run& run) {
  return {{"params", run.params}, {"tokens", run.tokens}, {"compute", run.compute}, {"loss", run.loss}};
}

}  // namespace

FitReport::FitReport(const std::string& method, const Runs& runs, const FitOptions& options)
    : runs_(runs), compute_(options.compute) {
  const std::size_t groups = Groups(runs.rows).count;
  json_ = {{"method", method},
           {"input", runs.input},
           {"sha256", runs.sha256},
           {"rows", runs.rows.size()},
           {"runs", groups},
           {"columns", runs.columns},
           {"skipped_lines", runs.skipped_lines},
           {"compute", options.compute},
           {"notes", runs.notes}};
  std::vector<std::string> columns;
  columns.reserve(runs.columns.size());
  for (const auto& [role, heading] : runs.columns)
    columns.push_back(formatted("{} from {}", role, in_quotes(heading)));
  heading_ = formatted("The {} fit to {} rows of {}{}, with {}.", method,
                       format_grouped(static_cast<double>(runs.rows.size())), runs.input,
                       groups < runs.rows.size()
                           ? formatted(" (checkpoints of {} runs, which are resampled whole)", groups)
                           : "",
                       join(columns));
}

void FitReport::add(const std::vector<Estimate>& estimates, const std::vector<std::string>& notes) {
  const bool resampled = !std::isnan(estimates.front().interval.low);
  estimates_.push_back(resampled ? Cells{"", "value", "std. error", "95% interval"} : Cells{"", "value"});
  for (const Estimate& estimate : estimates) {
    const bool at_budget = estimate.name == "best_params" || estimate.name == "best_tokens";
    const auto text = [&](double value, int digits) {
      return at_budget ? format_count(value, std::min(digits, 4)) : format_number(value, digits);
    };
    values_[estimate.name] = estimate.value;
    Cells& row = estimates_.emplace_back(
        Cells{estimate.name + (at_budget ? " at " + format_number(compute_) + " FLOP" : ""),
              text(estimate.value, 6)});
    if (!resampled) continue;
    json_["standard_error"][estimate.name] = estimate.standard_error;
    json_["interval"][estimate.name] = {estimate.interval.low, estimate.interval.high};
    row.insert(row.end(), {text(estimate.standard_error, 3),
                           text(estimate.interval.low, 4) + " to " + text(estimate.interval.high, 4)});
  }
  for (const std::string& note : notes) {
    json_["notes"].push_back(note);
    add_finding(note);
  }
}

void FitReport::add(const Trust& trust) {
  verdict_ = trust.verdict;
  json_.update({{"verdict", trust.verdict}, {"trusted_factor", trust.factor}});
}

void FitReport::add(const LawFit& fit) {
  add(fit.trust);
  add(fit.estimates, fit.notes);
  std::vector<std::string> held;
  for (const ConstantKey& key : keys_of(fit.law)) {
    const std::string name(key.name);
    if (!values_.contains(name))
      held.push_back(formatted("{}={}", name, format_number(key.of(fit.law.constants), 8)));
    json_["constants"][name] = values_[name] = key.of(fit.law.constants);
  }
  json_["family"] = fit_kind_names[static_cast<std::size_t>(fit.family)];
  heading_ += formatted(" The family is {}: L = {}", fit_kind_names[static_cast<std::size_t>(fit.family)],
                        equation_of(fit.law));
  json_["objective"] = fit.objective;
  json_["draws"] = fit.law.draws.size();
  const char* kind = fit.raw_residuals ? "raw" : "log";
  add_finding(formatted("Objective {} ({}), with {} resamples.{}", format_number(fit.objective, 9),
                        fit.delta < infinity ? formatted("summed Huber loss of {} residuals, delta {}", kind,
                                                         format_number(fit.delta))
                                             : formatted("half the sum of squared {} residuals", kind),
                        format_grouped(static_cast<double>(fit.law.draws.size())),
                        held.empty() ? "" : " Held: " + join(held) + "."));
  add_diagnostics(fit);
}

void FitReport::add_diagnostics(const LawFit& fit) {
  if (const auto& held = fit.held_out) {
    json_["held_out"] = {{"rows", held->rows},
                         {"least_compute", held->least_compute},
                         {"mean_error", held->mean_error},
                         {"worst_error", held->worst_error}};
    add_finding(
        formatted("Held out, the largest runs ({} rows, reaching {} FLOP or more) are predicted with "
                  "errors of {} on average and {} at worst.",
                  held->rows, format_number(held->least_compute, 2), signed_percent(held->mean_error),
                  signed_percent(held->worst_error)));
  } else {
    add_finding("There are too few runs to test the law on its largest ones by holding them out.");
  }

  details_.push_back({"worst rows", "size", "tokens", "loss", "law", "error"});
  for (const auto& [run, predicted] : fit.worst) {
    Json row = run_json(run);
    row.update({{"line", run.line}, {"predicted", predicted}});
    json_["worst"].push_back(row);
    details_.push_back({runs_.place(run), format_count(run.params), format_count(run.tokens),
                        format_loss(run.loss), format_loss(predicted),
                        signed_percent((predicted / run.loss) - 1)});
  }
  json_["best_params_without_worst"] = fit.best_params_without_worst;
  const double best = estimate_named(fit.estimates, "best_params").value;
  const double move = (fit.best_params_without_worst / best) - 1;
  if (std::isnan(move)) return;
  add_finding(formatted(
      "Without the worst rows, listed below, the best size at {} FLOP moves from {} to {} ({}).{}",
      format_number(compute_), format_count(best), format_count(fit.best_params_without_worst),
      signed_percent(move),
      std::abs(move) > 0.2 ? " The plan rests on those few runs: check them before you trust it." : ""));
}

void FitReport::add(const AllocationFit& fit, bool list_optima) {
  add(fit.trust);
  add(fit.estimates, fit.notes);
  if (!list_optima) return;
  details_.push_back({"budget", "best size", "tokens", "loss"});
  for (const Run& optimum : fit.optima) {
    json_["optima"].push_back(run_json(optimum));
    details_.push_back({format_number(optimum.compute, 3), format_count(optimum.params),
                        format_count(optimum.tokens), format_loss(optimum.loss)});
  }
}

void FitReport::add(const PowerFit& fit, const std::string& against, double at) {
  add_finding(
      formatted("The curve is loss = floor + coefficient / {}^exponent{}.", against,
                at > 0 ? formatted(", and its loss is given at {} = {}", against, format_number(at)) : ""));
  add(fit.trust);
  add(fit.estimates, fit.notes);
  json_.update({{"against", against}, {"at", at}, {"objective", fit.objective}});
  if (values_.contains("best_params"))
    add_finding("The allocation continues these runs' own; it is the best one only if theirs was.");
}

void FitReport::compare(const LawFit& fit) {
  for (const Estimate& estimate : fit.estimates) json_["parametric"][estimate.name] = estimate.value;
  const auto value = [&](const char* name) { return estimate_named(fit.estimates, name).value; };
  add_finding(
      formatted("Parabolas are biased even on noise-free runs. The parametric fit to the same rows gives a "
                "size exponent of {}, and {} parameters on {} tokens at {} FLOP.",
                format_number(value("size_exponent")), format_count(value("best_params")),
                format_count(value("best_tokens")), format_number(compute_)));
}

Json FitReport::json() const {
  // A formula's constant may have the name of another key, and is then only among `constants`.
  Json json = json_;
  for (const auto& [name, value] : values_.items()) {
    if (!json.contains(name)) json[name] = value;
  }
  return json;
}

Document FitReport::document() const {
  Document out;
  out.line(verdict_);
  out.gap();
  out.paragraph(heading_);
  out.gap();
  out.table(estimates_, "  ");
  out.notes(findings_);
  if (!details_.empty()) out.gap();
  out.table(details_, "  ");
  return out;
}

}  // namespace isoflop
