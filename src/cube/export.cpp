#include "cube/export.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <condition_variable>

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"

namespace isoflop {
namespace {

/// Quoted where needed, and marked as text if a spreadsheet would run it as a formula.
std::string csv_text(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

class TableWriter {
 public:
  TableWriter(const CubeReader& cube, const Slice& slice, const std::vector<const Variable*>& variables,
              TableFormat format)
      : cube_(cube),
        study_(cube.layout().study()),
        slice_(slice),
        variables_(variables),
        json_(format == TableFormat::json_lines),
        landscape_(std::ranges::any_of(variables, &Variable::is_landscape)) {
    for (const Variable* variable : variables) {
      const auto layer = Slice::layer_of(*variable);
      if (layer && layer_ && layer != layer_)
        reject("--variables: quantiles and draws have different rows; export them separately");
      if (layer) layer_ = layer;
    }
    for (const int number : {Box::size_axis, Slice::quantile, Slice::draw}) {
      const bool in_table = number == Box::size_axis ? landscape_ : layer_ == number;
      if (!in_table && slice[number].count < slice[number].length)
        reject("--at: none of the variables has the axis {}; add one with --variables", slice[number].name);
    }
  }

  [[nodiscard]] std::string header() const {
    if (json_) return "";
    std::vector<std::string> names{"law"};
    for (int number = 0; number < axis_count(); ++number) {
      names.push_back(slice_[number].name);
      if (number == 0 && study_.label) names.push_back(study_.label->name);
    }
    if (layer_) names.push_back(slice_[*layer_].name);
    for (const Variable* variable : variables_) names.push_back(variable->name);
    return join(names, ",") + "\n";
  }

  [[nodiscard]] Tiling tiling() const {
    constexpr std::size_t rows_at_a_time = 1 << 14;
    return {slice_.tile(0, landscape_).box, rows_at_a_time / layer_count()};
  }

  void write_rows(std::size_t law, const Box& box, std::string& text) const {
    std::vector<Column> columns;
    columns.reserve(variables_.size());
    for (const Variable* variable : variables_) columns.push_back(read(*variable, law, box));
    const std::vector<std::vector<std::string>> labels = labels_of(law, box);
    const std::string law_cell =
        json_ ? "{\"law\":" + json_text(study_.laws[law].name) : csv_text(study_.laws[law].name);

    // The labels change like an odometer, so each row rebuilds only the end of the last one's.
    text.clear();
    std::string start = law_cell;
    std::array<std::size_t, Box::axes> lengths{law_cell.size()};
    Index at{};
    for (std::size_t cell = 0, changed = 0; cell < volume(box); ++cell) {
      start.resize(lengths[changed]);
      for (std::size_t number = changed; number < Box::axes; ++number) {
        lengths[number] = start.size();
        start += labels[number][at[number]];
      }
      for (std::size_t layer = 0; layer < labels.back().size(); ++layer) {
        text.append(start).append(labels.back()[layer]);
        for (const Column& column : columns)
          append_number(text.append(column.key),
                        column.values[(layer * column.layer_stride) + (cell / column.repeats)]);
        text += json_ ? "}\n" : "\n";
      }
      for (changed = Box::size_axis; ++at[changed] == box.count[changed] && changed > 0; --changed)
        at[changed] = 0;
    }
  }

 private:
  struct Column {
    std::string key;
    std::vector<float> values;
    std::size_t layer_stride;
    std::size_t repeats;
  };

  [[nodiscard]] int axis_count() const { return landscape_ ? Box::axes : Box::scenario_axes; }
  [[nodiscard]] std::size_t layer_count() const { return layer_ ? slice_[*layer_].count : 1; }
  [[nodiscard]] std::string key(const std::string& name) const { return json_ ? ",\"" + name + "\":" : ","; }

  /// The fewest digits that read back to the same value.
  template <class T>
  void append_number(std::string& text, T value) const {
    if (std::isnan(value) || (json_ && std::isinf(value))) {
      text += json_ ? "null" : "";
      return;
    }
    std::array<char, 32> digits;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    // Left to choose, to_chars would print a large float32 with digits that it does not have.
    const std::chars_format style = value >= T(1e7) || (value < T(1e-4) && value != 0)
                                        ? std::chars_format::scientific
                                        : std::chars_format::fixed;
    text.append(
        digits.data(),
        static_cast<std::size_t>(
            std::to_chars(digits.data(), digits.data() + digits.size(), value, style).ptr - digits.data()));
  }

  [[nodiscard]] Column read(const Variable& variable, std::size_t law, Box box) const {
    const std::size_t repeats = variable.is_landscape() ? 1 : std::exchange(box.count[Box::size_axis], 1);
    const auto layer = Slice::layer_of(variable);
    return {key(variable.name),
            cube_.read(variable, {law, variable.is_landscape(), box}, layer ? slice_[*layer].start : 0,
                       layer ? slice_[*layer].count : 1),
            layer ? volume(box) : 0, repeats};
  }

  /// Each axis's cells within a box, and last those of the layers. An axis that the table lacks has one empty
  /// cell.
  [[nodiscard]] std::vector<std::vector<std::string>> labels_of(std::size_t law, const Box& box) const {
    std::vector<std::vector<std::string>> labels(Box::axes + 1, {""});
    const auto fill = [&](std::vector<std::string>& cells, int number, std::size_t start, std::size_t count) {
      cells.assign(count, key(slice_[number].name));
      for (std::size_t i = 0; i < count; ++i) {
        append_number(cells[i], number == 0 && study_.match ? cube_.layout().matched_losses()[law]
                                                            : slice_[number].values[start + i]);
        if (number == 0 && study_.label)
          append_number(cells[i].append(key(study_.label->name)), study_.label->values[start + i]);
      }
    };
    for (int number = 0; number < axis_count(); ++number)
      fill(labels[number], number, box.start[number], box.count[number]);
    if (layer_) fill(labels.back(), *layer_, slice_[*layer_].start, slice_[*layer_].count);
    return labels;
  }

  const CubeReader& cube_;
  const Study& study_;
  const Slice& slice_;
  const std::vector<const Variable*>& variables_;
  bool json_;
  bool landscape_;
  std::optional<int> layer_;
};

}  // namespace

void export_table(const CubeReader& cube, const Slice& slice, const std::vector<const Variable*>& variables,
                  TableFormat format, unsigned threads, const std::function<void(std::string_view)>& write) {
  const TableWriter writer(cube, slice, variables, format);
  write(writer.header());
  const Tiling tiles = writer.tiling();
  const Dimension& laws = slice[Slice::law];

  // Threads format side by side, and take turns to write.
  constexpr unsigned most_threads = 8;
  std::mutex mutex;
  std::condition_variable turn_changed;
  std::uint64_t turn = 0;
  bool failed = false;
  run_tasks(std::min(thread_count(threads), most_threads), laws.count * tiles.count(), [&] {
    return [&, text = std::string()](std::uint64_t number) mutable {
      std::unique_lock lock(mutex, std::defer_lock);
      try {
        writer.write_rows(laws.start + (number / tiles.count()), tiles[number % tiles.count()], text);
        lock.lock();
        turn_changed.wait(lock, [&] { return turn == number || failed; });
        if (!failed) write(text);
        ++turn;
      } catch (...) {
        if (!lock) lock.lock();
        failed = true;
        turn_changed.notify_all();
        throw;
      }
      turn_changed.notify_all();
    };
  });
}

}  // namespace isoflop
