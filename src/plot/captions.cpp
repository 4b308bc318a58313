#include "plot/captions.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "cube/slice.hpp"
#include "model/axes.hpp"
#include "model/fields.hpp"
#include "report/phrases.hpp"

namespace isoflop::plot {

std::string Caption::title() const {
  const bool is_obvious = units.size() <= 1 || lowercase(words).find(units) != std::string::npos ||
                          (units == "USD" && words.ends_with("dollars")) || units == "tokens/parameter";
  return is_obvious ? words : formatted("{} ({})", words, units == "USD" ? "dollars" : units);
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string in_words(std::string_view name) {
  std::string words(name);
  std::ranges::replace_if(words, [](char letter) { return letter == '_' || letter == '-'; }, ' ');
  return words;
}

Caption caption_of(const Coordinate& coordinate) {
  return {capitalised(coordinate.long_name.empty() ? coordinate.name : coordinate.long_name),
          coordinate.units};
}

Caption caption_of(const DataVariable& variable) {
  return {capitalised(variable.long_name.empty() ? variable.name : variable.long_name), variable.units};
}

std::optional<Caption> in_dollars(const Caption& caption, const Economics& economics) {
  const auto price = economics.dollars(1);
  if (caption.units != "FLOP" || !price) return std::nullopt;
  return Caption{caption.words, "USD", *price};
}

std::optional<Caption> in_days(const Caption& caption, const Economics& economics) {
  const auto days = economics.bill(1, 0).training_days;
  if (caption.units != "FLOP" || !days) return std::nullopt;
  return Caption{caption.words, "days", *days};
}

std::string shown_quantity(double value, std::string_view units, int digits) {
  if (value == infinity) return "no limit";
  if (units == "bytes" && value > 0) return memory_text(value);
  return units == "USD" ? "$" + format_count(value, digits) : format_quantity(value, units, digits);
}

std::string shown_with_units(double value, std::string_view units) {
  if (units == "nats/token") return "loss " + format_loss(value);
  return shown_quantity(value, units, 3) +
         (units.size() <= 1 || units == "USD" ? "" : formatted(" {}", units));
}

std::string shown_label(const Coordinate& coordinate, std::size_t index) {
  return coordinate.numbers ? shown_quantity((*coordinate.numbers)[index], coordinate.units, 4)
                            : coordinate.texts[index];
}

std::string status_words(int bits) { return bits == 0 ? "only the goal" : in_words(status_text(bits)); }

std::string label_phrase(const Coordinate& coordinate, std::size_t index) {
  const AxisInfo* axis = axis_named(coordinate.name);
  if (coordinate.numbers && (*coordinate.numbers)[index] == infinity)
    return formatted("{}: no limit", in_words(coordinate.name));
  const std::string label = shown_label(coordinate, index);
  if (axis == nullptr) return formatted("{} = {}", coordinate.name, label);
  return formatted(fmt::runtime(axis->phrase), label);
}

std::string held_phrase(const Coordinate& coordinate, std::size_t index, const Study& study) {
  const auto& traffic = study.economics.traffic;
  if (coordinate.name != "inference_tokens" || coordinate.dimension != Coordinate::scalar || !traffic)
    return label_phrase(coordinate, index);
  return formatted(fmt::runtime(axis_named(coordinate.name)->phrase), short_count(traffic->tokens));
}

bool goes_unsaid(const Coordinate& coordinate, const Cube& cube) {
  const Schema& schema = cube.schema();
  if (coordinate.name == "compute")
    return std::ranges::any_of(schema.coordinates,
                               [](const Coordinate& one) { return is_budget_label(one.name); });
  const bool scalar = coordinate.dimension == Coordinate::scalar;
  if (!scalar && schema.labels_of(coordinate.dimension)->name != "law") return false;
  if (coordinate.name == "target_loss") return cube.study().match.has_value();
  if (coordinate.name == "repeat_decay") return !cube.study().repeat_decay;
  return scalar && coordinate.numbers && !is_own_coordinate(coordinate.name) &&
         (coordinate.numbers->front() == 0 || coordinate.numbers->front() == infinity);
}

const Coordinate& shown_along(const Schema& schema, int dimension) {
  const auto label = std::ranges::find_if(schema.coordinates, [&](const Coordinate& one) {
    return one.dimension == dimension && is_budget_label(one.name);
  });
  return label != schema.coordinates.end() && schema.labels_of(dimension)->name == "compute"
             ? *label
             : *schema.labels_of(dimension);
}

}  // namespace isoflop::plot
