#include "cube/regions.hpp"

#include <algorithm>
#include <cmath>

#include "base/blocks.hpp"
#include "model/family.hpp"

namespace isoflop {
namespace {

Values constant_values(double value, const Selection& selection) {
  return {{value}, std::vector<std::size_t>(selection.size())};
}

/// What `value_at` gives for each selected index of a coordinate.
Values along(const Coordinate& coordinate, const Selection& selection, auto value_at) {
  Values labels = constant_values(value_at(0), selection);
  if (coordinate.dimension == Coordinate::scalar) return labels;
  labels.strides[coordinate.dimension] = 1;
  labels.values.clear();
  for (const std::uint32_t index : selection[coordinate.dimension]) labels.values.push_back(value_at(index));
  return labels;
}

/// The number of each selected law in the study, or one past the last if it is not there.
Values law_numbers(const Cube& cube, const Selection& selection) {
  const std::vector<Law>& laws = cube.study().laws;
  const Coordinate* names = cube.schema().coordinate("law");
  if (names == nullptr || names->numbers)
    return constant_values(laws.size() == 1 ? 0 : static_cast<double>(laws.size()), selection);
  return along(*names, selection, [&](std::size_t index) {
    return static_cast<double>(std::ranges::find(laws, names->texts[index], &Law::name) - laws.begin());
  });
}

}  // namespace

int Regions::marks(std::size_t position) const {
  const double bits = status.values[position];
  return (bits >= 0 && bits < extrapolated ? static_cast<int>(bits) : 0) |
         (extrapolation.values[position] > 1 ? extrapolated : 0);
}

const DataVariable* variable_of_regions(const Schema& schema) {
  return schema.variable("status") != nullptr ? schema.variable("status") : schema.variable("best_params");
}

Regions regions_of(const Cube& cube, const Selection& selection) {
  const Schema& schema = cube.schema();
  const auto stored = [&](const char* name) {
    if (const DataVariable* variable = schema.variable(name)) return cube.read(*variable, selection);
    const Coordinate* labels = schema.coordinate(name);
    if (labels == nullptr || !labels->numbers) return constant_values(not_a_number, selection);
    return along(*labels, selection, [&](std::size_t index) { return (*labels->numbers)[index]; });
  };
  const Values statuses = stored("status");
  const Values sizes = stored("best_params");
  const Values tokens = stored("best_tokens");
  const Values corpora = stored("unique_tokens");
  const Values epochs = stored("max_epochs");
  const Values laws = law_numbers(cube, selection);

  const DataVariable* pattern = variable_of_regions(schema);
  const Values blank = pattern != nullptr ? blank_values(*pattern, selection) : constant_values(0, selection);
  Regions regions{blank, blank, blank, blank};
  std::vector<std::uint32_t> counts(selection.size());
  for (std::size_t i = 0; i < selection.size(); ++i)
    counts[i] = blank.strides[i] > 0 ? static_cast<std::uint32_t>(selection[i].size()) : 1;
  std::vector<std::uint32_t> place(counts.size());
  for (bool more = true; more; more = next_index(place, counts) >= 0) {
    const std::size_t at = blank.position_of(place);
    const double params = sizes.at(place);
    const double trained = tokens.at(place);
    const double passes = trained / corpora.at(place);
    const auto law = static_cast<std::size_t>(laws.at(place));
    const bool has_range = law < cube.study().laws.size() && cube.study().laws[law].fitted;
    regions.status.values[at] = statuses.at(place);
    regions.of_cap.values[at] = passes / epochs.at(place);
    regions.extrapolation.values[at] =
        has_range ? times_outside(*cube.study().laws[law].fitted, params, trained) / near_enough_to_fitted
                  : not_a_number;
    regions.unreliability.values[at] = std::max(
        times_outside({fewest_reliable_tokens_per_param, most_reliable_tokens_per_param}, trained / params),
        passes / most_reliable_epochs);
  }
  return regions;
}

}  // namespace isoflop
