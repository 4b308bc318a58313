#include "explore/quantities.hpp"

#include "base/csv_text.hpp"
#include "cube/regions.hpp"
#include "model/fields.hpp"

namespace isoflop::explore {

Json Quantity::json() const {
  const auto meaning = meaning_of(variable->name);
  return {{"name", name},
          {"heading", csv_text(name)},
          {"words", caption.words},
          {"title", caption.title()},
          {"units", caption.units},
          {"factor", caption.factor},
          {"isStatus", meaning && meaning->field == Field::status},
          {"isLandscape", meaning && meaning->is_landscape()}};
}

std::vector<Quantity> quantities_of(std::span<const DataVariable> variables, const Economics& economics) {
  std::vector<Quantity> quantities;
  for (const DataVariable& variable : variables) {
    const plot::Caption caption = plot::caption_of(variable);
    quantities.push_back({variable.name, &variable, caption});
    if (const auto priced = plot::in_dollars(caption, economics))
      quantities.push_back({variable.name + "_dollars", &variable, *priced});
  }
  return quantities;
}

Values marks_of(const Cube& cube, const Selection& selection) {
  const Regions regions = regions_of(cube, selection);
  Values marks = regions.status;
  for (std::size_t at = 0; at < marks.values.size(); ++at) marks.values[at] = regions.marks(at);
  return marks;
}

}  // namespace isoflop::explore
