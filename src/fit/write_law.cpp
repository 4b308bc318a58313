#include <algorithm>

#include "base/json.hpp"
#include "base/numbers.hpp"
#include "base/pending_file.hpp"
#include "base/text.hpp"
#include "isoflop/fit.hpp"
#include "model/family.hpp"
#include "version.hpp"

namespace isoflop {
namespace {

/// JSON's escapes are TOML's, but TOML also forbids a bare DEL.
std::string toml_text(const std::string& text) {
  std::string escaped = json_text(text);
  std::ranges::replace(escaped, '\x7F', '?');
  return escaped;
}

/// Every digit, and never an integer, which TOML limits to 64 bits.
std::string toml_real(double value) {
  const std::string text = format_exact(value);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string definition(const Law& law) {
  // The first release refuses the key `family`, and reads the chinchilla family without it.
  std::string text = law.family == Family::formula ? "" : formatted("# L = {}\n", equation_of(law));
  if (law.family != Family::chinchilla) text += formatted("family = \"{}\"\n", name_of(law.family));
  if (law.non_embedding) text += "non_embedding = true\n";
  std::string own;
  for (const ConstantKey& key : keys_of(law))
    (key.member != nullptr ? text : own) +=
        formatted("{} = {}\n", key.name, toml_real(key.of(law.constants)));
  if (law.family != Family::formula) return text;

  const Form& form = *law.form;
  const auto line = [](const Formula& formula) {
    return formula.text.empty() ? "" : formatted("{} = {}\n", formula.name, toml_text(formula.text));
  };
  text += line(form.loss) + line(form.train_flop_per_token) + line(form.serve_flop_per_token) +
          line(form.total_params);
  text += "\n[constants]\n" + own + (form.parts.empty() ? "" : "\n[let]\n");
  for (const Formula& part : form.parts) text += line(part);
  text += form.choices.empty() ? "" : "\n[choose]\n";
  for (const Choice& choice : form.choices) {
    std::vector<std::string> values(choice.values.size());
    std::ranges::transform(choice.values, values.begin(), toml_real);
    text += formatted("{} = [{}]\n", choice.name, join(values));
  }
  return text;
}

std::string provenance(const LawFit& fit, const Runs& runs) {
  std::vector<std::string> columns;
  columns.reserve(runs.columns.size());
  for (const auto& [role, heading] : runs.columns)
    columns.push_back(formatted("{} = {}", role, toml_text(heading)));
  std::vector<std::string> conditions(runs.where.size());
  std::ranges::transform(runs.where, conditions.begin(), toml_text);
  std::vector<std::string> fitted;
  for (const ConstantKey& key : keys_of(fit.law)) {
    if (std::ranges::find(fit.estimates, key.name, &Estimate::name) != fit.estimates.end())
      fitted.push_back(toml_text(std::string(key.name)));
  }

  std::string text = formatted(
      "\n[fit]\nversion = \"{}\"\ninput = {}\nsha256 = \"{}\"\nrows = {}\nskipped_rows = {}\ncolumns = {{ {} "
      "}}\nwhere = [{}]\n"
      "fitted = [{}]\nobjective = {}\nhuber_delta = {}\nseed = {}\n",
      version, toml_text(runs.input), runs.sha256, runs.rows.size(), runs.skipped_lines.size(), join(columns),
      join(conditions), join(fitted), toml_real(fit.objective), toml_real(fit.delta), fit.seed);
  const FittedRange range = fit.law.fitted.value_or(FittedRange{});
  for (const auto& [name, interval] :
       {std::pair{"params", range.params}, {"tokens", range.tokens}, {"compute", range.compute}}) {
    text += formatted("{} = [{}, {}]\n", name, toml_real(interval.low), toml_real(interval.high));
  }
  if (const auto& ratio = range.compute_over_6nd)
    text += formatted("compute_over_6nd = [{}, {}]\n", toml_real(ratio->low), toml_real(ratio->high));
  return text + (fit.raw_residuals ? "residuals = \"raw\"\n" : "");
}

std::string draws_text(const Law& law) {
  std::string text;
  for (const ConstantKey& key : keys_of(law)) {
    if (std::ranges::all_of(law.draws,
                            [&](const Constants& draw) { return key.of(draw) == key.of(law.constants); }))
      continue;
    text += formatted("{} = [", key.name);
    for (std::size_t i = 0; i < law.draws.size(); ++i)
      text += (i % 5 == 0 ? "\n" : " ") + toml_real(key.of(law.draws[i])) + ",";
    text += "\n]\n";
  }
  return text.empty() ? "" : "\n# Refits to bootstrap resamples.\n[draws]\n" + text;
}

}  // namespace

std::string law_file_text(const LawFit& fit, const Runs& runs) {
  return definition(fit.law) + provenance(fit, runs) + draws_text(fit.law);
}

void write_law(const LawFit& fit, const Runs& runs, const std::filesystem::path& path, bool force) {
  PendingFile file(path, force);
  file.write(law_file_text(fit, runs));
  file.commit();
}

}  // namespace isoflop
