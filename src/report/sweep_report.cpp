#include "report/sweep_report.hpp"

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "report/keys.hpp"
#include "report/phrases.hpp"

namespace isoflop {
namespace {

std::string shape_text(const Layout& layout) {
  const Variable& widest = layout.study().landscape ? layout.variables().back() : layout.variables().front();
  std::vector<std::string> parts;
  for (const Extent& extent : layout.extents(widest))
    parts.push_back(formatted("{} {}", extent.name, extent.length));
  return parts.empty() ? "one scenario" : join(parts, " x ");
}

std::string scenarios_text(const Layout& layout) {
  const Study& study = layout.study();
  return formatted("{}, each over {}{}", format_grouped(static_cast<double>(layout.scenarios())),
                   study.refines() ? formatted("every size from {} to {}", format_count(study.params.front()),
                                               format_count(study.params.back()))
                                   : format_grouped(static_cast<double>(study.params.size())) + " sizes",
                   study.uses_draws() ? formatted(", under {} draws", study.draw_count()) : "");
}

std::string status_counts_text(const SweepSummary& summary) {
  std::vector<std::string> parts;
  parts.reserve(status_names.size());
  for (std::size_t bit = 0; bit < status_names.size(); ++bit) {
    parts.push_back(formatted("{} {}", status_names[bit],
                              format_grouped(static_cast<double>(summary.status_counts[bit]))));
  }
  return join(parts);
}

std::string reach_text(const Law& law, double compute) {
  if (!law.fitted) return formatted("{} does not say what compute it was fitted on", law.name);
  const double fitted = law.fitted->compute.high;
  if (compute <= fitted)
    return formatted("within the {} FLOP that {} was fitted on", format_number(fitted, 2), law.name);
  return formatted("{} FLOP is {} times past the {} that {} was fitted on", format_number(compute, 3),
                   format_rough(compute / fitted), format_number(fitted, 2), law.name);
}

/// What the largest budget or the costliest plan takes, on the study's hardware.
std::optional<Bill> largest_bill(const Study& study, const SweepSummary& summary) {
  if (!study.economics.hardware) return std::nullopt;
  return study.economics.bill(summary.largest_compute, 0);
}

}  // namespace

Document summary_document(const Layout& layout, const SweepSummary& summary, const std::string& path) {
  std::vector<Cells> rows{
      {"wrote", formatted("{} ({})", path, format_bytes(static_cast<double>(summary.bytes)))},
      {"shape", shape_text(layout)},
      {"scenarios", scenarios_text(layout)},
      {"backend", formatted("{} ({}){}{}", summary.backend, summary.device,
                            summary.reason.empty() ? "" : ", as ", summary.reason)},
      {"time", formatted("{}, {} scenarios/s", format_seconds(summary.seconds),
                         format_count(static_cast<double>(summary.scenarios) / summary.seconds, 3))},
      {"checked", formatted("{} samples agree with the reference",
                            format_grouped(static_cast<double>(summary.checked)))},
      {"status", status_counts_text(summary)}};
  if (const auto bill = largest_bill(layout.study(), summary))
    rows.push_back({"up to", training_text(*bill)});
  for (const Law& law : layout.study().laws)
    rows.push_back(
        {&law == layout.study().laws.data() ? "reach" : "", reach_text(law, summary.largest_compute)});
  Document out;
  out.table(rows);
  return out;
}

Json size_json(const Layout& layout) {
  Json json{{"scenarios", layout.scenarios()},
            {"bytes", static_cast<std::uint64_t>(layout.total_bytes())},
            {"shape", Json::object()}};
  for (const Variable& variable : layout.variables()) {
    json["variables"].push_back(variable.name);
    for (const Extent& extent : layout.extents(variable)) json["shape"][extent.name] = extent.length;
  }
  return json;
}

Document size_document(const Layout& layout) {
  const Json size = size_json(layout);
  Document out;
  out.table(
      {{"shape", shape_text(layout)},
       {"scenarios", scenarios_text(layout)},
       {"variables", join(size["variables"])},
       {"size", formatted("{} ({} bytes)", format_bytes(layout.total_bytes()), json_text(size["bytes"]))}});
  return out;
}

Json summary_json(const Layout& layout, const SweepSummary& summary, const std::string& path) {
  Json json = size_json(layout);
  json.update({{"output", path},
               {"bytes", summary.bytes},
               {"backend", summary.backend},
               {"device", summary.device},
               {"seconds", summary.seconds},
               {"checked", summary.checked},
               {"largest_compute", summary.largest_compute}});
  if (const auto bill = largest_bill(layout.study(), summary))
    json["largest"] = json_of(*bill, layout.study().economics);
  for (std::size_t bit = 0; bit < status_names.size(); ++bit)
    json["status"][status_names[bit]] = summary.status_counts[bit];
  return json;
}

}  // namespace isoflop
