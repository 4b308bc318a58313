#include "cube/scenarios.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "model/axes.hpp"
#include "model/evaluator.hpp"
#include "solver/describe.hpp"

namespace isoflop {
namespace {

/// Another machine may round a range's twelfth digit the other way.
bool same(double a, double b) { return a == b || std::abs((a / b) - 1) < 2e-11; }

Limit limit_of(std::string_view name, const Study& study) {
  if (axis_named(name) == nullptr) {
    const auto law =
        std::ranges::find_if(study.laws, [&](const Law& one) { return exact_key(one, name).has_value(); });
    return constant_key(*law, name).limit;
  }
  return name == "draw" ? Limit{0, static_cast<double>(study.draw_count()) - 1} : axis_named(name)->limit;
}

}  // namespace

FileScenarios::FileScenarios(const CubeReader& cube) : cube_(cube) {
  const Study& study = cube.study();
  for (std::size_t variant = 0; variant < studies_.size(); ++variant) {
    studies_[variant] = study;
    if ((variant & 1) != 0) studies_[variant].match.reset();
    if ((variant & 2) != 0) studies_[variant].repeat_decay = study.decays();
  }
  for (const Coordinate& coordinate : schema_of(Layout(study)).coordinates) {
    if (coordinate.numbers) find_labels(coordinate.name, *coordinate.numbers);
  }
  if (!limits_memory(study)) find_labels("max_memory", study.max_memory.values());
  if (study.match && !study.constants.empty()) find_labels("target_loss", study.goal.values());
  for (int axis = 0; axis < scenario_axes; ++axis)
    axes_[axis] = &own_labels(axis_at(axis, study.question).name);
  for (const SweptConstant& constant : study.constants) constants_.push_back(&own_labels(constant.name));
  find_laws();
}

void FileScenarios::find_labels(const std::string& name, std::span<const double> of_study) {
  const Coordinate* found = cube_.schema().coordinate(name);
  const bool has_dimension = std::ranges::count(cube_.schema().dimensions, name, &Dimension::name) > 0;
  if (found == nullptr && of_study.size() == 1 && !has_dimension)
    found = &implied_.emplace_back(Coordinate{
        name, "", "", Coordinate::scalar, std::make_shared<std::vector<double>>(1, of_study.front()), {}});
  if (found == nullptr) return;
  labels_[name] = found;
  if (std::ranges::equal(*found->numbers, of_study, same)) return;

  const Limit limit = limit_of(name, cube_.study());
  std::vector<double> sorted(of_study.begin(), of_study.end());
  std::ranges::sort(sorted);
  Change& change = changes_.emplace_back(Change{found, {}});
  for (std::uint32_t index = 0; index < found->size(); ++index) {
    const double label = (*found->numbers)[index];
    if (!limit.allows(label))
      throw std::runtime_error(
          formatted("the {} labels of {} are not those of its study, and {} is out of range", name,
                    in_quotes(cube_.path().string()), format_number(label)));
    const auto next = std::ranges::lower_bound(sorted, label * (1 - 2e-11));
    if (next == sorted.end() || !same(*next, label)) change.new_labels.push_back(index);
  }
}

void FileScenarios::find_laws() {
  const std::vector<Law>& swept = cube_.study().laws;
  std::vector<std::string> names(swept.size());
  std::ranges::transform(swept, names.begin(), &Law::name);
  const Coordinate* found = cube_.schema().coordinate("law");
  if (found == nullptr && swept.size() == 1)
    found = &implied_.emplace_back(Coordinate{"law", "", "", Coordinate::scalar, nullptr, names});
  if (found != nullptr) labels_["law"] = found;
  const Coordinate& labelled = own_labels("law");
  if (labelled.texts != names) changes_.insert(changes_.begin(), {&labelled, {}});
  for (const std::string& name : labelled.texts) {
    const bool was_swept = std::ranges::count(names, name) > 0;
    const std::vector<Law>& known = was_swept || cube_.study().uses_draws() ? swept : builtin_laws();
    const auto law = std::ranges::find(known, name, &Law::name);
    if (law == known.end())
      throw std::runtime_error(formatted("{} cannot be checked, as its study does not hold the law {}",
                                         in_quotes(cube_.path().string()), in_quotes(name)));
    if (!was_swept) changes_.front().new_labels.push_back(static_cast<std::uint32_t>(laws_.size()));
    laws_.push_back(&*law);
    matched_losses_.push_back(cube_.study().match ? Evaluator(*law).loss(*cube_.study().match) : 0);
  }
}

const Coordinate& FileScenarios::own_labels(std::string_view name) const {
  const auto found = labels_.find(name);
  if (found == labels_.end())
    throw std::runtime_error(formatted("{} cannot be checked, as its {} labels were dropped",
                                       in_quotes(cube_.path().string()), name));
  return *found->second;
}

std::vector<int> FileScenarios::dimensions() const {
  std::vector<int> numbers{own_labels("law").dimension};
  for (const Coordinate* axis : axes_) numbers.push_back(axis->dimension);
  for (const Coordinate* constant : constants_) numbers.push_back(constant->dimension);
  std::erase(numbers, Coordinate::scalar);
  return numbers;
}

FileScenarios::Point FileScenarios::at(std::span<const std::uint32_t> indices) const {
  const Scenario scenario = kernels::make_scenario(
      [&](int axis) { return (*axes_[axis]->numbers)[axes_[axis]->index_at(indices)]; });
  const std::size_t law = own_labels("law").index_at(indices);
  const bool other_target = constants_.empty() && !same(scenario.goal, matched_losses_[law]);
  const bool other_decay = scenario.repeat_decay != laws_[law]->constants.repeat_decay;
  Variant variant{};
  for (std::size_t i = 0; i < constants_.size(); ++i)
    variant[i] = (*constants_[i]->numbers)[constants_[i]->index_at(indices)];
  return {studies_[(other_target ? 1 : 0) + (other_decay ? 2 : 0)], *laws_[law], variant, scenario};
}

}  // namespace isoflop
