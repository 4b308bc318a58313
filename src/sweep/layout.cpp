#include "sweep/layout.hpp"

#include <algorithm>
#include <numeric>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "model/law_terms.hpp"

namespace isoflop {
namespace {

std::vector<Variable> variables_of(const Study& study) {
  const bool budget = study.question == Question::budget;
  std::vector<Variable> variables;
  const auto add = [&](Field field, Layer layer = Layer::point, std::size_t layers = 1,
                       const char* suffix = "") {
    const std::string name = std::string(describe(field).name) + suffix;
    if (std::ranges::find(variables, name, &Variable::name) == variables.end())
      variables.push_back({name, field, layer, layers});
  };

  for (const Field field : {Field::best_params, Field::best_tokens, Field::best_loss, Field::status})
    add(field);
  if (!budget) add(Field::total_compute);
  for (const Field field : study.derived) {
    // These are computed in pairs.
    if (field == Field::params_high) add(Field::params_low);
    add(field);
    if (field == Field::params_low) add(Field::params_high);
    if (field == Field::scan_index) add(Field::scan_objective);
  }
  for (const Field field : draw_fields(study.question)) {
    if (!study.quantiles.empty()) add(field, Layer::quantile, study.quantiles.size(), "_quantile");
    if (study.keep_draws) add(field, Layer::draw, study.draw_count(), "_draw");
  }
  if (study.keep_draws) add(Field::status, Layer::draw, study.draw_count(), "_draw");
  if (study.uses_draws()) add(Field::feasible_share);
  if (study.landscape) add(budget ? Field::loss : Field::cost);
  return variables;
}

}  // namespace

std::string Variable::long_name() const {
  constexpr std::array endings{"", ", as a quantile over draws", ", under each draw"};
  return std::string(describe(field).long_name) + endings[static_cast<std::size_t>(layer)];
}

Layout::Layout(Study study)
    : study_(std::move(study)),
      axes_{study_.goal,    study_.unique_tokens, study_.max_epochs, study_.decays(), study_.inference_tokens,
            study_.context, study_.params},
      variables_(variables_of(study_)),
      draw_numbers_(study_.draw_count()) {
  std::iota(draw_numbers_.begin(), draw_numbers_.end(), 0);
  if (study_.match) {
    for (const Law& law : study_.laws) matched_losses_.push_back(loss_of(law.constants, *study_.match));
  }
  auto scenarios = static_cast<double>(study_.laws.size());
  for (int number = 0; number < Box::scenario_axes; ++number)
    scenarios *= static_cast<double>(axes_[number].size());
  if (total_bytes() > 0x1p62) {
    reject("the study has {} scenarios and would take {}, which is too large to index; shorten an axis",
           format_number(scenarios), format_bytes(total_bytes()));
  }
}

Description Layout::describe_axis(int number) const {
  constexpr std::array<Description, Box::axes> descriptions{{
      {"compute", "FLOP", "budget for training plus serving"},
      {"unique_tokens", "tokens", "unique tokens on hand"},
      {"max_epochs", "epochs", "most passes over the unique tokens"},
      {"repeat_decay", "epochs", "decay constant of repeated data"},
      {"inference_tokens", "tokens", "tokens served"},
      {"context", "tokens", "context length"},
      {"params", "parameters", "model size"},
  }};
  if (number == 0 && study_.question == Question::target)
    return {"target_loss", "nats/token", "loss to reach"};
  return descriptions[number];
}

const Variable* Layout::find(Field field, Layer layer) const {
  const auto found = std::ranges::find_if(
      variables_, [&](const Variable& v) { return v.field == field && v.layer == layer; });
  return found == variables_.end() ? nullptr : &*found;
}

Box Layout::whole(bool landscape) const {
  Box box{};
  for (int number = 0; number < Box::axes; ++number)
    box.count[number] = static_cast<std::uint32_t>(axes_[number].size());
  if (!landscape) box.count[Box::size_axis] = 1;
  return box;
}

Scenario Layout::scenario(const Index& index) const {
  const auto at = [&](int number) { return axes_[number][index[number]]; };
  return {at(0), at(1), at(2), at(3), at(4), at(5)};
}

std::string Layout::name_of(std::size_t law, const Index& index, bool landscape) const {
  std::vector<std::string> parts{"law=" + study_.laws[law].name};
  const Box all = whole(landscape);
  for (int number = 0; number < Box::axes; ++number) {
    if (number == 0 || all.count[number] > 1)
      parts.push_back(
          fmt::format("{}={}", describe_axis(number).name, format_exact(axes_[number][index[number]])));
  }
  return join(parts);
}

std::vector<Extent> Layout::extents(const Variable& variable, const Tile& tile) const {
  std::vector<Extent> extents;
  if (study_.laws.size() > 1) extents.push_back({"law", study_.laws.size(), tile.law, 1});
  if (variable.layer != Layer::point)
    extents.push_back(
        {variable.layer == Layer::draw ? "draw" : "quantile", variable.layers, 0, variable.layers});
  const Box all = whole(variable.is_landscape());
  for (int number = 0; number < Box::axes; ++number) {
    if (all.count[number] > 1)
      extents.push_back(
          {describe_axis(number).name, all.count[number], tile.box.start[number], tile.box.count[number]});
  }
  return extents;
}

std::size_t Layout::element_bytes(bool landscape) const {
  std::size_t bytes = 0;
  for (const Variable& variable : variables_) {
    if (variable.is_landscape() == landscape) bytes += variable.layers * variable.element_bytes();
  }
  return bytes;
}

double Layout::total_bytes() const {
  auto bytes = static_cast<double>(element_bytes(false) + (element_bytes(true) * study_.params.size()));
  for (int number = 0; number < Box::scenario_axes; ++number)
    bytes *= static_cast<double>(axes_[number].size());
  return bytes * static_cast<double>(study_.laws.size());
}

std::size_t Layout::offset(const Tile& tile, const Variable* variable) const {
  constexpr std::size_t alignment = 64;
  std::size_t offset = 0;
  for (const Variable& earlier : variables_) {
    if (&earlier == variable) break;
    if (earlier.is_landscape() != tile.landscape) continue;
    offset +=
        (volume(tile.box) * earlier.layers * earlier.element_bytes() + alignment - 1) / alignment * alignment;
  }
  return offset;
}

kernels::Outputs TileData::outputs(Layer layer) const {
  kernels::Outputs outputs{};
  for (const Variable& variable : layout.variables()) {
    if (variable.layer != layer || !holds(variable)) continue;
    if (variable.field == Field::status) {
      outputs.status = reinterpret_cast<std::int8_t*>(of(variable));
    } else {
      outputs.columns[static_cast<int>(variable.field)] = reinterpret_cast<float*>(of(variable));
    }
  }
  return outputs;
}

double TileData::get(const Variable& variable, std::size_t position, std::size_t layer) const {
  const std::size_t at = (layer * size()) + position;
  if (variable.field == Field::status) return reinterpret_cast<const std::int8_t*>(of(variable))[at];
  return reinterpret_cast<const float*>(of(variable))[at];
}

void TileData::set(const Variable& variable, std::size_t position, std::size_t layer, double value) const {
  const std::size_t at = (layer * size()) + position;
  if (variable.field == Field::status) {
    reinterpret_cast<std::int8_t*>(of(variable))[at] = static_cast<std::int8_t>(value);
  } else {
    reinterpret_cast<float*>(of(variable))[at] = static_cast<float>(value);
  }
}

}  // namespace isoflop
