#include "explore/stored.hpp"

#include <algorithm>

#include "base/call.hpp"
#include "base/csv_text.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "cube/regions.hpp"
#include "explore/page.hpp"
#include "explore/quantities.hpp"
#include "model/axes.hpp"
#include "report/phrases.hpp"

namespace isoflop::explore {
namespace {

constexpr double most_page_bytes = 25e6;
constexpr std::size_t most_served_labels = 100'000;
constexpr double most_values_at_once = 1 << 20;

double count_in(const Selection& selection, const DataVariable* variable) {
  double count = 1;
  for (std::size_t i = 0; variable != nullptr && i < variable->dimensions.size(); ++i)
    count *= static_cast<double>(selection[variable->dimensions[i]].size());
  return count;
}

Json dimension_json(const Schema& schema, int dimension, const std::vector<std::uint32_t>& indices) {
  const Coordinate& shown = plot::shown_along(schema, dimension);
  const AxisInfo* known = axis_named(shown.name);
  Json json{{"name", shown.name},
            {"dimension", schema.dimensions[dimension].name},
            {"isSecondLabel", &shown != schema.labels_of(dimension)},
            {"isOwn", is_own_coordinate(shown.name)},
            {"words", known != nullptr ? plot::capitalised(plot::in_words(shown.name)) : shown.name},
            {"title", plot::caption_of(shown).title()},
            {"units", shown.units},
            {"phrase", known != nullptr ? std::string(known->phrase) : shown.name + " = {}"},
            {"heading", csv_text(shown.name)},
            {"shell", shell_word(shown.name + "=")}};
  std::vector<double> numbers;
  for (const std::uint32_t index : indices) {
    if (shown.numbers) {
      numbers.push_back((*shown.numbers)[index]);
    } else {
      const std::string& text = shown.texts[index];
      json["texts"].push_back({{"text", text}, {"cell", csv_text(text)}, {"shell", shell_word(text)}});
    }
  }
  if (shown.numbers) json["numbers"] = packed(numbers, {1}, ValueType::float64);
  return json;
}

/// Variables are known by their numbers, and the marks by the next.
Json description_of(const Cube& cube, const Slice& slice, const std::string& file) {
  const Schema& schema = cube.schema();
  Json json{{"file", file},
            {"shell", shell_word(file)},
            {"marks", schema.variables.size()},
            {"dimensions", Json::array()},
            {"fixed", Json::array()}};
  for (int dimension = 0; dimension < std::ssize(schema.dimensions); ++dimension)
    json["dimensions"].push_back(dimension_json(schema, dimension, slice[dimension]));
  if (cube.study().match) json["fixed"].push_back(match_phrase(*cube.study().match));
  for (const Coordinate& coordinate : schema.coordinates) {
    if (coordinate.dimension == Coordinate::scalar && !plot::goes_unsaid(coordinate, cube))
      json["fixed"].push_back(plot::held_phrase(coordinate, 0, cube.study()));
  }
  for (const Quantity& quantity : quantities_of(schema.variables, cube.study().economics)) {
    Json& entry = json["quantities"].emplace_back(quantity.json());
    entry["variable"] = quantity.variable - schema.variables.data();
    entry["dimensions"] = quantity.variable->dimensions;
  }
  return json;
}

Json array_of(const Cube& cube, std::size_t number, const Selection& selection) {
  const std::vector<DataVariable>& variables = cube.schema().variables;
  const bool is_marks = number == variables.size();
  const Values values = is_marks ? marks_of(cube, selection) : cube.read(variables[number], selection);
  return packed(values.values, values.strides, is_marks ? ValueType::int8 : variables[number].type);
}

/// Whole numbers under a bound.
std::vector<std::uint32_t> numbers_under(std::size_t bound, const Settings& query, const std::string& key) {
  const auto found = query.find(key);
  if (found == query.end()) reject("the request lacks {}", key);
  std::vector<std::uint32_t> numbers;
  for (const std::string_view item : split(found->second, ','))
    numbers.push_back(static_cast<std::uint32_t>(parse_whole_number(item, 0, bound - 1)));
  return numbers;
}

/// The query has `variables`, and under each dimension's number some places in the slice.
Json arrays_at(const Cube& cube, const Slice& slice, const Settings& query) {
  const Schema& schema = cube.schema();
  Selection selection;
  for (const std::vector<std::uint32_t>& indices : slice.selection()) {
    std::vector<std::uint32_t> places =
        numbers_under(indices.size(), query, std::to_string(selection.size()));
    for (std::uint32_t& place : places) place = indices[place];
    selection.push_back(std::move(places));
  }
  const std::vector<std::uint32_t> wanted = numbers_under(schema.variables.size() + 1, query, "variables");
  double count = 0;
  for (const std::uint32_t number : wanted)
    count += count_in(selection, number < schema.variables.size() ? &schema.variables[number]
                                                                  : variable_of_regions(schema));
  if (count > most_values_at_once)
    reject("a request may read at most {} values", format_grouped(most_values_at_once));
  Json arrays;
  for (const std::uint32_t number : wanted) {
    checkpoint();
    arrays.push_back(array_of(cube, number, selection));
  }
  return arrays;
}

std::string how_to_slice(const Schema& schema, const Slice& slice) {
  const auto longest =
      static_cast<int>(std::ranges::max_element(slice.selection(), {}, &std::vector<std::uint32_t>::size) -
                       slice.selection().begin());
  const Coordinate& labels = *schema.labels_of(longest);
  const auto label = [&](std::size_t place) { return label_text(labels, slice[longest][place]); };
  return say("fix or narrow some axes, as in <at={0}={1}> or <at={0}={2}:{1}>", labels.name,
             label(slice[longest].size() / 4), label(0));
}

}  // namespace

Site site_of(const Cube& cube, Slice slice, const std::string& file,
             const std::function<void(const std::string&)>& note) {
  slice.sort();
  for (int dimension = 0; dimension < std::ssize(slice.selection()); ++dimension) {
    if (slice[dimension].size() <= most_served_labels) continue;
    slice.thin(dimension, most_served_labels);
    note(say("only {} of the labels of {} are offered; narrow it with <at> to see all of a range",
             format_grouped(static_cast<double>(slice[dimension].size())),
             cube.schema().dimensions[dimension].name));
  }
  return {page_with({{"cube", description_of(cube, slice, file)}}),
          [&cube, slice](std::string_view question, const Settings& query) {
            return question == "values" ? arrays_at(cube, slice, query) : Json();
          }};
}

void require_room_in_page(double bytes, const std::string& remedy) {
  // Text takes four letters for three bytes.
  const double in_page = bytes * 4 / 3;
  if (in_page > most_page_bytes)
    reject("the page would take {}, and the most is {}; {}", memory_text(round_to_digits(in_page, 3)),
           memory_text(most_page_bytes), remedy);
}

std::string page_of(const Cube& cube, Slice slice, const std::string& file) {
  const Schema& schema = cube.schema();
  slice.sort();
  double bytes = count_in(slice.selection(), variable_of_regions(schema));
  for (const DataVariable& variable : schema.variables)
    bytes += count_in(slice.selection(), &variable) * static_cast<double>(bytes_of(variable.type));
  for (const auto& indices : slice.selection()) bytes += static_cast<double>(indices.size() * sizeof(double));
  if (!schema.dimensions.empty()) require_room_in_page(bytes, how_to_slice(schema, slice));

  Json description = description_of(cube, slice, file);
  for (std::size_t number = 0; number <= schema.variables.size(); ++number)
    description["arrays"].push_back(array_of(cube, number, slice.selection()));
  return page_with({{"cube", std::move(description)}});
}

}  // namespace isoflop::explore
