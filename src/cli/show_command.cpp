#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "cube/slice.hpp"

namespace isoflop::cli {
namespace {

constexpr std::array provenance{"version", "command", "backend", "device"};
constexpr std::size_t most_listed = 8;

std::string labels_text(std::span<const double> values, const std::string& units) {
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values.size() > most_listed && i == 3) {
      labels.emplace_back("...");
      i = values.size() - 2;
    }
    labels.push_back(format_quantity(values[i], units));
  }
  return join(labels);
}

Json overview(const CubeReader& cube, const Slice& slice, std::vector<Row>& axes,
              std::vector<Row>& variables) {
  const Layout& layout = cube.layout();
  Json json;
  const auto add_axis = [&](const std::string& name, std::span<const double> values,
                            const std::string& units) {
    axes.push_back({name, std::to_string(values.size()), labels_text(values, units)});
    json["axes"][name] = {{"count", values.size()}, {"first", values.front()}, {"last", values.back()}};
  };
  for (const Law& law : layout.study().laws) json["laws"].push_back(law.name);
  axes.push_back({"law", std::to_string(json["laws"].size()), join(json["laws"])});
  for (const int number : Slice::order) {
    const Dimension& dimension = slice[number];
    if (number == Slice::law || dimension.length == 0) continue;
    add_axis(dimension.name, number == 0 && layout.study().match ? layout.matched_losses() : dimension.values,
             dimension.units);
    if (const auto& label = layout.study().label; number == 0 && label)
      add_axis(label->name, label->values.values(), "");
  }
  for (const Variable& variable : layout.variables()) {
    const Description description = describe(variable.field);
    variables.push_back({variable.name, description.units, variable.long_name()});
    json["variables"][variable.name] = {{"units", description.units}, {"long_name", variable.long_name()}};
  }
  for (const char* name : provenance) json[name] = cube.attribute(name);
  return json;
}

/// The labels of the slice's point.
Json labels_at(const CubeReader& cube, const Slice& slice, std::size_t law, std::vector<Row>& rows) {
  const Study& study = cube.layout().study();
  Json json{{"law", study.laws[law].name}};
  rows.push_back({"law", study.laws[law].name});
  for (const int number : Slice::order) {
    const Dimension& dimension = slice[number];
    if (number == Slice::law || dimension.length == 0 || (dimension.count > 1 && number != Slice::quantile))
      continue;
    const auto labels = number == 0 && study.match
                            ? cube.layout().matched_losses().subspan(law, 1)
                            : dimension.values.subspan(dimension.start, dimension.count);
    json[dimension.name] =
        number == Slice::quantile ? Json(std::vector(labels.begin(), labels.end())) : Json(labels[0]);
    rows.push_back({dimension.name, labels_text(labels, dimension.units)});
    if (number == 0 && study.label) {
      json[study.label->name] = study.label->values[dimension.start];
      rows.push_back({study.label->name, format_number(study.label->values[dimension.start], 7)});
    }
  }
  return json;
}

/// Those, and the variables that have one value or a few quantiles there.
Json answer_at(const CubeReader& cube, const Slice& slice, std::size_t law, std::vector<Row>& rows) {
  Json json = labels_at(cube, slice, law, rows);
  rows.emplace_back();
  for (const Variable& variable : cube.layout().variables()) {
    if ((variable.is_landscape() && slice[Box::size_axis].count > 1) ||
        (variable.layer == Layer::draw && slice[Slice::draw].count > 1))
      continue;
    const auto layer = Slice::layer_of(variable);
    const std::vector<float> stored =
        cube.read(variable, slice.tile(law, variable.is_landscape()), layer ? slice[*layer].start : 0,
                  layer ? slice[*layer].count : 1);
    if (variable.field == Field::status) {
      const auto bits = static_cast<int>(stored[0]);
      json[variable.name] = bits;
      rows.push_back({variable.name, bits == 0 ? "0" : fmt::format("{} ({})", bits, status_text(bits))});
      continue;
    }
    std::vector<std::string> texts;
    texts.reserve(stored.size());
    for (const float value : stored)
      texts.push_back(format_quantity(value, describe(variable.field).units, 7));
    json[variable.name] = variable.layer == Layer::quantile ? Json(stored) : Json(stored[0]);
    rows.push_back({variable.name, join(texts)});
  }
  return json;
}

int run_show(const Invocation& invocation) {
  const Flags flags(invocation.settings);
  const CubeReader cube(invocation.file);
  Slice slice = slice_of(cube, flags);
  const bool json = flags.is_on("json");

  if (!flags.has("at")) {
    std::vector<Row> axes{{"axis", "count", "labels"}};
    std::vector<Row> variables{{"variable", "units", "meaning"}};
    const Json described = overview(cube, slice, axes, variables);
    if (json) {
      print_json(described);
      return 0;
    }
    std::vector<Row> origin{
        {"scenarios", format_grouped(static_cast<double>(cube.layout().scenarios()))},
        {"size", format_bytes(static_cast<double>(std::filesystem::file_size(invocation.file)))}};
    for (const char* name : provenance) origin.push_back({name, described[name]});
    for (const std::vector<Row>* table : {&axes, &variables, &origin}) {
      print_table(*table);
      if (table != &origin) fmt::print("\n");
    }
    return 0;
  }

  for (const int number : {Slice::law, 0, 1, 2, 3, 4, 5}) {
    if (slice[number].count == 1) continue;
    slice.fix(number, slice[number].start);
    print_note(fmt::format("--at leaves {} open, so its first label is taken: {}", slice[number].name,
                           slice.describe(number, slice[number].start)));
  }
  std::vector<Row> rows;
  const Json answer = answer_at(cube, slice, slice[Slice::law].start, rows);
  if (json) {
    print_json(answer);
  } else {
    print_table(rows);
  }
  return 0;
}

}  // namespace

Slice slice_of(const CubeReader& cube, const Flags& flags) {
  Slice slice(cube.layout(), flags.list("at"));
  for (const std::string& note : slice.notes()) print_note(note);
  return slice;
}

Command show_command() {
  return {"show",
          "Describe a cube, or give its answer at a point",
          "study.h5 --at compute=1e25,unique_tokens=4T",
          "CUBE",
          true,
          {at_option, json_option},
          run_show};
}

}  // namespace isoflop::cli
