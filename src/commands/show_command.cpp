#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "commands/shared_options.hpp"
#include "cube/reader.hpp"
#include "cube/slice.hpp"
#include "model/axes.hpp"
#include "model/fields.hpp"

namespace isoflop {
namespace {

constexpr std::array provenance{"version", "command", "backend", "device"};
constexpr std::size_t most_listed = 8;

std::string labels_text(const Coordinate& coordinate, std::span<const std::uint32_t> indices) {
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (coordinate.numbers && indices.size() > most_listed && i == 3) {
      labels.emplace_back("...");
      i = indices.size() - 2;
    }
    labels.push_back(label_text(coordinate, indices[i], is_budget_label(coordinate.name) ? 7 : 4));
  }
  return join(labels);
}

std::vector<std::uint32_t> selected(const Coordinate& coordinate, const Slice& slice) {
  return coordinate.dimension == Coordinate::scalar ? std::vector<std::uint32_t>{0}
                                                    : slice[coordinate.dimension];
}

Json label_json(const Coordinate& coordinate, std::size_t index) {
  return coordinate.numbers ? Json((*coordinate.numbers)[index]) : Json(coordinate.texts[index]);
}

Report overview_of(const CubeReader& cube, const Slice& slice) {
  const Schema& schema = cube.schema();
  Json json;
  std::vector<Cells> axes{{"axis", "count", "labels"}};
  for (const Coordinate& coordinate : schema.coordinates) {
    axes.push_back({coordinate.name, std::to_string(coordinate.size()),
                    labels_text(coordinate, selected(coordinate, slice))});
    if (coordinate.name == "law") {
      json["laws"] = coordinate.texts;
    } else {
      json["axes"][coordinate.name] = {{"count", coordinate.size()},
                                       {"first", label_json(coordinate, 0)},
                                       {"last", label_json(coordinate, coordinate.size() - 1)}};
    }
  }
  std::vector<Cells> variables{{"variable", "units", "meaning"}};
  for (const DataVariable& variable : schema.variables) {
    variables.push_back({variable.name, variable.units, variable.long_name});
    json["variables"][variable.name] = {{"units", variable.units}, {"long_name", variable.long_name}};
  }
  double scenarios = 1;
  for (int dimension = 0; dimension < std::ssize(schema.dimensions); ++dimension) {
    if (!is_own_coordinate(schema.labels_of(dimension)->name))
      scenarios *= static_cast<double>(schema.dimensions[dimension].length);
  }
  std::vector<Cells> origin{
      {"scenarios", format_grouped(scenarios)},
      {"size", format_bytes(static_cast<double>(std::filesystem::file_size(cube.path())))}};
  for (const char* name : provenance) {
    if (const auto found = schema.attributes.find(name); found != schema.attributes.end()) {
      json[name] = found->second;
      origin.push_back({name, found->second});
    }
  }

  Document out;
  for (const std::vector<Cells>* table : {&axes, &variables, &origin}) {
    out.table(*table);
    if (table != &origin) out.gap();
  }
  return report_of(json, out);
}

/// The slice's labels, and the variables that have one value or a few quantiles there.
Json answer_at(const CubeReader& cube, const Slice& slice, std::vector<Cells>& rows) {
  const Schema& schema = cube.schema();
  Json json;
  std::vector<const Coordinate*> open;
  for (const Coordinate& coordinate : schema.coordinates) {
    const std::vector<std::uint32_t> indices = selected(coordinate, slice);
    const bool is_list = coordinate.name == "quantile";
    if (indices.size() > 1 && !is_list) {
      open.push_back(&coordinate);
      continue;
    }
    for (const std::uint32_t index : indices)
      (is_list ? json[coordinate.name].emplace_back() : json[coordinate.name]) =
          label_json(coordinate, index);
    rows.push_back({coordinate.name, labels_text(coordinate, indices)});
  }
  rows.emplace_back();
  for (const DataVariable& variable : schema.variables) {
    if (std::ranges::any_of(open,
                            [&](const Coordinate* coordinate) { return applies_to(*coordinate, variable); }))
      continue;
    const std::vector<double> stored = cube.read(variable, slice.selection()).values;
    const auto meaning = meaning_of(variable.name);
    if (meaning && meaning->field == Field::status && stored.size() == 1 && std::abs(stored[0]) < 128) {
      const auto bits = static_cast<int>(stored[0]);
      json[variable.name] = bits;
      rows.push_back({variable.name, bits == 0 ? "0" : formatted("{} ({})", bits, status_text(bits))});
      continue;
    }
    std::vector<std::string> texts;
    texts.reserve(stored.size());
    for (const double value : stored) texts.push_back(format_quantity(value, variable.units, 7));
    json[variable.name] =
        stored.size() > 1 || (meaning && meaning->layer == Layer::quantile) ? Json(stored) : Json(stored[0]);
    rows.push_back({variable.name, join(texts)});
  }
  return json;
}

Report run_show(const Invocation& invocation) {
  const Request& request = invocation.request;
  const CubeReader cube(invocation.file());
  Slice slice = slice_of(cube, invocation);
  if (!request.has("at")) return overview_of(cube, slice);

  for (int dimension = 0; dimension < std::ssize(cube.schema().dimensions); ++dimension) {
    const Coordinate& labels = *cube.schema().labels_of(dimension);
    if (slice[dimension].size() == 1 || is_own_coordinate(labels.name)) continue;
    slice.set(dimension, {slice[dimension].front()});
    invocation.note(say("<at> leaves {0} open, so its first label is taken: {0}={1}", labels.name,
                        label_text(labels, slice[dimension].front())));
  }
  std::vector<Cells> rows;
  const Json answer = answer_at(cube, slice, rows);
  Document out;
  out.table(rows);
  return report_of(answer, out);
}

}  // namespace

Command show_command() {
  return {"show",
          "Describe a cube, or give its answer at a point",
          "study.h5 --at compute=1e25,unique_tokens=4T",
          Command::Files::one,
          "CUBE",
          {at_option, json_option},
          run_show};
}

}  // namespace isoflop
