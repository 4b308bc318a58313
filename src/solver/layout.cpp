#include "solver/layout.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formula/compile.hpp"
#include "model/axes.hpp"
#include "model/evaluator.hpp"

namespace isoflop {
namespace {

std::vector<Variable> variables_of(const Study& study) {
  const bool budget = study.question == Question::budget;
  std::vector<Variable> variables;
  const auto add = [&](Field field, Layer layer = Layer::point, std::size_t layers = 1) {
    const std::string name =
        std::string(describe(field).name) + layer_suffixes[static_cast<std::size_t>(layer)];
    if (std::ranges::find(variables, name, &Variable::name) == variables.end())
      variables.push_back(
          {name, field, layer, layers, field == Field::status ? ValueType::int8 : ValueType::float32});
  };

  for (const Field field : {Field::best_params, Field::best_tokens, Field::best_loss, Field::status})
    add(field);
  if (!budget || study.training_only) add(Field::total_compute);
  int choices = 0;
  for (const std::string& name : choice_names(study.laws))
    variables.push_back({"best_" + name, choice_field(choices++), Layer::point, 1, ValueType::float32});
  if (std::ranges::any_of(study.laws, has_total_params)) add(Field::total_params);
  for (const Field field : study.derived) {
    // These are computed in pairs.
    if (field == Field::params_high) add(Field::params_low);
    add(field);
    if (field == Field::params_low) add(Field::params_high);
    if (field == Field::scan_index) add(Field::scan_objective);
  }
  for (const Field field : draw_fields(study)) {
    if (!study.quantiles.empty()) add(field, Layer::quantile, study.quantiles.size());
    if (study.keep_draws) add(field, Layer::draw, study.draw_count());
  }
  if (study.keep_draws) add(Field::status, Layer::draw, study.draw_count());
  if (study.uses_draws()) add(Field::feasible_share);
  if (study.landscape) add(budget ? Field::loss : Field::cost);
  return variables;
}

}  // namespace

std::vector<Field> draw_fields(const Study& study) {
  const bool budget = study.question == Question::budget;
  std::vector<Field> fields{Field::best_params, Field::best_tokens, Field::best_loss,
                            budget ? Field::regret : Field::total_compute};
  if (study.draws_in_money && budget) fields.push_back(Field::regret_compute);
  for (const Field field : {Field::data_cost, Field::data_value, Field::data_wall}) {
    if (study.draws_in_money) fields.push_back(field);
  }
  return fields;
}

std::string Variable::long_name() const {
  if (describe(field).accuracy == Accuracy::choice) return "best value of " + name.substr(name.find('_') + 1);
  constexpr std::array endings{"", ", as a quantile over draws", ", under each draw"};
  return std::string(describe(field).long_name) + endings[static_cast<std::size_t>(layer)];
}

bool Row::is_whole() const {
  return std::ranges::none_of(std::bit_cast<std::array<double, kernels::Columns::count>>(*this),
                              [](double value) { return std::isnan(value); });
}

Row row_of(const Study& study, const Law& law) {
  Row row{kernels::make_scenario([&](int number) {
            const Axis* values = axis_at(number, study.question).access.get(study);
            return values != nullptr && (number != decay_axis || discounts_repeats(law))
                       ? values->front()
                       : law.constants.repeat_decay;
          }),
          {study.params.front(), study.params.back()}};
  if (study.match) row.scenario.goal = Evaluator(law).loss(*study.match);
  return row;
}

Rows columns_of(std::span<const Row> rows, const Study& study) {
  const auto column = [&](int number) {
    return Column{reinterpret_cast<const double*>(rows.data()) + number, kernels::Columns::count};
  };
  Rows columns{rows.size(), kernels::make_scenario(column), column(kernels::Columns::smallest_size),
               column(kernels::Columns::largest_size)};
  if (study.match) columns.scenario.goal = {};
  if (!study.repeat_decay) columns.scenario.repeat_decay = {};
  if (std::ranges::all_of(rows, [](const Row& row) { return row.scenario.max_memory == infinity; }))
    columns.scenario.max_memory = {};
  if (!study.refines()) columns.smallest_size = columns.largest_size = {};
  if (std::ranges::all_of(rows,
                          [&](const Row& row) { return row.scenario.context == study.context.front(); }))
    columns.scenario.context = {};
  return columns;
}

Column column_at(const Rows& rows, int number) {
  if (number >= scenario_axes)
    return number == kernels::Columns::smallest_size ? rows.smallest_size : rows.largest_size;
  return std::bit_cast<std::array<Column, scenario_axes>>(rows.scenario)[number];
}

void require_one_scenario(const Study& study) {
  if (!study.constants.empty()) {
    reject("<constant> gives {} {} values, but this answers one scenario; give one, or use <@sweep>",
           study.constants.front().name, study.constants.front().values.size());
  }
  for (int number = 0; number < scenario_axes; ++number) {
    const AxisInfo& axis = axis_at(number, study.question);
    const Axis* values = axis.access.get(study);
    if (values == nullptr || values->size() == 1) continue;
    std::string_view name = number == 0 && study.label ? study.label->name : axis.option.name;
    for (const char* other : {"match", "train-compute"})
      name = number == 0 && study.settings.contains(other) ? other : name;
    reject("{} has {} values, but this answers one scenario; give one, or use <@sweep>", option(name),
           values->size());
  }
}

Layout::Layout(Study study) : study_(std::move(study)), variables_(variables_of(study_)) {
  axes_.reserve(Box::axes);
  for (int number = 0; number <= size_axis; ++number) axes_.push_back(values_along(number, study_));
  for (const SweptConstant& constant : study_.constants) axes_.push_back(constant.values);
  static const Axis unused = 0;
  axes_.resize(Box::axes, unused);
  if (study_.match) {
    for (const Law& law : study_.laws) matched_losses_.push_back(Evaluator(law).loss(*study_.match));
  }
  if (total_bytes() > 0x1p62) {
    reject("the study has {} scenarios and would take {}, which is too large to index; shorten an axis",
           format_number(rough_count()), format_bytes(total_bytes()));
  }
}

Layout::Layout(Study study, const Rows& rows, Origin origin) : Layout(std::move(study)) {
  require_one_scenario(study_);
  if (study_.landscape) reject("<landscape> is for a grid; use <@sweep>");
  if (rows.count > std::numeric_limits<std::uint32_t>::max())
    reject("{} rows are over the limit of 2^32 - 1; solve them in parts", rows.count);
  if (!study_.refines() && (rows.smallest_size.values != nullptr || rows.largest_size.values != nullptr))
    reject("rows can have sizes of their own only if <params> is a range");
  if (rows.scenario.repeat_decay.values != nullptr) study_.repeat_decay = study_.decays();
  if (rows.scenario.goal.values != nullptr) study_.match.reset();
  rows_ = rows;
  origin_ = origin;
  for (Variable& variable : variables_) {
    if (variable.type == ValueType::float32 && variable.layer == Layer::point &&
        variable.field != Field::feasible_share)
      variable.type = ValueType::float64;
  }
}

const AxisInfo& Layout::describe_axis(int number) const { return axis_at(number, study_.question); }

std::string_view Layout::axis_name(int number) const {
  if (number <= size_axis) return describe_axis(number).name;
  return study_.constants[number - Box::first_constant].name;
}

double Layout::cell_seconds() const {
  double most = 2e-9;
  for (const Law& law : study_.laws) {
    const Form* form = form_of(law);
    if (form != nullptr)
      most = std::max(
          most, 1e-9 * static_cast<double>(form->combinations() * form->compiled->code.instructions.size()));
  }
  return most;
}

double Layout::solve_seconds() const {
  const auto sizes = static_cast<double>(study_.params.size());
  const bool has_wall = find(Field::data_wall) != nullptr || study_.draws_in_money;
  const bool trains = study_.training_only && study_.inference_tokens.back() > 0;
  if (most_slots() == 0)
    return has_wall ? 1e-7 + (study_.refines() ? 0 : sizes * 1e-8)
                    : 3e-8 + (study_.refines() ? 0 : sizes * 2e-10);
  const double solves = 1 + (has_wall ? 50 : 0) + (trains ? 20 : 0);
  const bool has_band = find(Field::params_low) != nullptr;
  const auto is_quick = [&](const Law& law) {
    const Constants& c = law.constants;
    return law.family == Family::chinchilla ||
           (law.family == Family::overfit && c.repeat_power == 1 && c.size_power == 1 && c.unique_power == 1);
  };
  const bool powers_vary = std::ranges::any_of(
      study_.constants, [](const SweptConstant& one) { return one.name.ends_with("_power"); });
  if (study_.question == Question::budget && study_.refines() && !has_band && study_.context.back() == 0 &&
      !powers_vary && std::ranges::all_of(study_.laws, is_quick))
    return (1.5e-7 * solves) + (has_wall ? 3e-5 : 0);
  return cell_seconds() * (study_.refines() ? 100 : sizes) * (solves + (has_band ? 3 : 0));
}

std::size_t Layout::most_slots() const {
  std::size_t most = 0;
  for (const Law& law : study_.laws) {
    if (const Form* form = form_of(law))
      most = std::max<std::size_t>(most, form->compiled->code.layout.slots);
  }
  return most;
}

double Layout::rough_count() const {
  auto scenarios = static_cast<double>(study_.laws.size());
  for (const std::uint32_t count : whole(false).count) scenarios *= count;
  return scenarios;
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
  if (rows_) box.count[0] = static_cast<std::uint32_t>(rows_->count);
  if (!landscape) box.count[Box::size_axis] = 1;
  return box;
}

Variant Layout::variant(const Index& index) const {
  static_assert(most_swept_constants == Box::constant_axes);
  Variant values{};
  for (int axis = Box::first_constant; axis < Box::axes; ++axis)
    values[axis - Box::first_constant] = axes_[axis][index[axis]];
  return values;
}

Row Layout::row(std::size_t law, const Index& index) const {
  const auto own_or = [&](int number, double of_study) {
    if (number == decay_axis && !study_.repeat_decay) return study_.laws[law].constants.repeat_decay;
    const Column column = rows_ ? column_at(*rows_, number) : Column{};
    return column.values != nullptr ? column[index[0]] : of_study;
  };
  return {kernels::make_scenario(
              [&](int number) { return own_or(number, axes_[number][rows_ ? 0 : index[number]]); }),
          {own_or(kernels::Columns::smallest_size, study_.params.front()),
           own_or(kernels::Columns::largest_size, study_.params.back())}};
}

std::string Layout::name_of(std::size_t law, const Index& index, bool landscape) const {
  std::vector<std::string> parts{"law=" + study_.laws[law].name};
  const Box all = whole(landscape);
  const Scenario scenario = row(law, index).scenario;
  for (int number = 0; number < Box::axes; ++number) {
    if (number > 0 && all.count[number] == 1 && !(rows_ && number < scenario_axes)) continue;
    const double value =
        number < scenario_axes ? kernels::value_on(scenario, number) : axes_[number][index[number]];
    parts.push_back(formatted("{}={}", axis_name(number), format_exact(value)));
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
  for (int place = 0; place < Box::axes; ++place) {
    const int number = Box::axis_at(place);
    const bool along_rows = rows_ && number == 0;
    if (all.count[number] > 1 || along_rows)
      extents.push_back({std::string(along_rows ? "row" : axis_name(number)), all.count[number],
                         tile.box.start[number], tile.box.count[number]});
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
  return rough_count() *
         static_cast<double>(element_bytes(false) + (element_bytes(true) * study_.params.size()));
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
      outputs.columns[static_cast<int>(variable.field)] = of(variable);
      outputs.wide |= variable.type == ValueType::float64;
    }
  }
  return outputs;
}

double TileData::get(const Variable& variable, std::size_t position, std::size_t layer) const {
  return with_values(variable.type, of(variable), [&](const auto* values) {
    return static_cast<double>(values[(layer * size()) + position]);
  });
}

void TileData::set(const Variable& variable, std::size_t position, std::size_t layer, double value) const {
  with_values(variable.type, of(variable),
              [&]<class T>(T* values) { values[(layer * size()) + position] = static_cast<T>(value); });
}

}  // namespace isoflop
