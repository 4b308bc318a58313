#include "model/fields.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace isoflop {

namespace {

#define ISOFLOP_FIELD_INFO(name, units, long_name, accuracy, with) \
  {#name, units, long_name, Accuracy::accuracy, with},
constexpr FieldInfo field_table[field_count]{ISOFLOP_FIELDS(ISOFLOP_FIELD_INFO)};
#undef ISOFLOP_FIELD_INFO

}  // namespace

const FieldInfo& describe(Field field) { return field_table[static_cast<std::size_t>(field)]; }

std::vector<std::string> with_words() {
  std::vector<std::string> words;
  for (const FieldInfo& field : field_table) {
    if (!field.with.empty() && std::ranges::count(words, field.with) == 0) words.emplace_back(field.with);
  }
  return words;
}

std::vector<Field> fields_asked_by(std::string_view word) {
  const auto* const named = std::ranges::find(field_table, word, &FieldInfo::name);
  if (named != std::end(field_table)) word = named->with;
  std::vector<Field> fields;
  for (int number = 0; number < field_count; ++number) {
    const std::string_view with = field_table[number].with;
    if (!with.empty() && (with == word || word == "all")) fields.push_back(static_cast<Field>(number));
  }
  return fields;
}

const char* Meaning::own_coordinate() const {
  if (layer != Layer::point) return layer == Layer::draw ? "draw" : "quantile";
  return is_landscape() ? "params" : nullptr;
}

std::optional<Meaning> meaning_of(std::string_view name) {
  for (int field = 0; field < field_count; ++field) {
    const std::string_view stem = describe(static_cast<Field>(field)).name;
    for (std::size_t layer = 0; name.starts_with(stem) && layer < layer_suffixes.size(); ++layer) {
      if (name.substr(stem.size()) == layer_suffixes[layer])
        return Meaning{static_cast<Field>(field), static_cast<Layer>(layer)};
    }
  }
  return std::nullopt;
}

std::string name_at_quantile(std::string_view variable, double quantile) {
  return formatted("{}_{}", variable, quantile);
}

std::string status_text(int bits) {
  std::vector<std::string> names;
  for (std::size_t bit = 0; bit < status_names.size(); ++bit) {
    if (((bits >> bit) & 1) != 0) names.emplace_back(status_names[bit]);
  }
  return join(names);
}

}  // namespace isoflop
