#include "cube/export.hpp"

#include <algorithm>
#include <condition_variable>

#include "base/blocks.hpp"
#include "base/csv_text.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"

namespace isoflop {
namespace {

bool is_layer(const std::string& coordinate) { return coordinate == "quantile" || coordinate == "draw"; }

class TableWriter {
 public:
  TableWriter(const Cube& cube, const Slice& slice, const std::vector<const DataVariable*>& variables,
              TableFormat format)
      : cube_(cube), slice_(slice), variables_(variables), json_(format == TableFormat::json_lines) {
    slice.require_effect_on(variables);
    const Schema& schema = cube.schema();
    for (const Coordinate& coordinate : schema.coordinates) {
      if (std::ranges::any_of(
              variables, [&](const DataVariable* variable) { return applies_to(coordinate, *variable); }))
        coordinates_.push_back(&coordinate);
    }
    // A scenario's quantiles or draws stay together.
    std::ranges::stable_partition(coordinates_, [](const Coordinate* one) { return !is_layer(one->name); });
    if (std::ranges::count_if(coordinates_, [](const Coordinate* one) {
          return is_layer(one->name) && one->dimension != Coordinate::scalar;
        }) > 1)
      reject("<variables>: quantiles and draws have different rows; export them separately");
    for (const Coordinate* coordinate : coordinates_) {
      if (coordinate->dimension == Coordinate::scalar ||
          std::ranges::count(dimensions_, coordinate->dimension) > 0)
        continue;
      dimensions_.push_back(coordinate->dimension);
      lengths_.push_back(static_cast<std::uint32_t>(slice[coordinate->dimension].size()));
    }
  }

  [[nodiscard]] std::string header() const {
    if (json_) return "";
    std::vector<std::string> names;
    names.reserve(coordinates_.size() + variables_.size());
    for (const Coordinate* coordinate : coordinates_) names.push_back(csv_text(coordinate->name));
    for (const DataVariable* variable : variables_) names.push_back(csv_text(variable->name));
    return join(names, ",") + "\n";
  }

  [[nodiscard]] Blocks blocks() const { return {lengths_, 1 << 14}; }

  void write_rows(const Blocks& blocks, std::uint64_t number, std::string& text) const {
    const std::size_t rank = dimensions_.size();
    std::vector<std::uint32_t> starts(rank);
    std::vector<std::uint32_t> counts(rank);
    blocks.locate(number, starts, counts);
    Selection selection(slice_.selection().size());
    for (std::size_t i = 0; i < rank; ++i) {
      const auto first = slice_[dimensions_[i]].begin() + starts[i];
      selection[dimensions_[i]].assign(first, first + counts[i]);
    }
    const std::vector<Labels> labels = labels_of(selection);
    std::vector<Column> columns;
    columns.reserve(variables_.size());
    for (const DataVariable* variable : variables_)
      columns.push_back(column_of(*variable, selection, counts));

    // The labels change like an odometer, so each row rebuilds only the end of the last one's.
    text.clear();
    std::string start;
    std::vector<std::size_t> ends(labels.size());
    std::vector<std::uint32_t> place(rank);
    for (int changed = -1; changed >= 0 || text.empty();) {
      const auto first =
          changed < 0 ? labels.begin()
                      : std::ranges::find_if(labels, [&](const Labels& one) { return one.axis >= changed; });
      start.resize(first == labels.begin() ? 0 : ends[first - labels.begin() - 1]);
      for (auto one = first; one != labels.end(); ++one) {
        start += one->cells[one->axis < 0 ? 0 : place[one->axis]];
        ends[one - labels.begin()] = start.size();
      }
      text += start;
      for (Column& column : columns) append(column, changed, text);
      text += json_ ? "}\n" : "\n";
      changed = next_index(place, counts);
    }
  }

 private:
  struct Labels {
    int axis;  ///< Among the table's dimensions; −1 for a scalar.
    std::vector<std::string> cells;
  };
  struct Column {
    std::string key;
    bool single;
    std::vector<double> values;
    std::vector<std::ptrdiff_t>
        jumps;  ///< From one row's value to the next's, by the outermost axis that changes.
    std::ptrdiff_t position = 0;
  };

  [[nodiscard]] std::string key(const std::string& name, bool first) const {
    if (!json_) return first ? "" : ",";
    return (first ? "{" : ",") + json_text(name) + ":";
  }

  void append(Column& column, int changed, std::string& text) const {
    if (changed >= 0) column.position += column.jumps[changed];
    text += column.key;
    const double value = column.values[column.position];
    column.single ? append_number(text, static_cast<float>(value), json_) : append_number(text, value, json_);
  }

  [[nodiscard]] Column column_of(const DataVariable& variable, const Selection& selection,
                                 std::span<const std::uint32_t> counts) const {
    Values read = cube_.read(variable, selection);
    Column column{key(variable.name, coordinates_.empty() && &variable == variables_.front()),
                  variable.type != ValueType::float64, std::move(read.values),
                  std::vector<std::ptrdiff_t>(counts.size())};
    std::ptrdiff_t rewind = 0;
    for (std::size_t i = counts.size(); i-- > 0;) {
      const auto stride = static_cast<std::ptrdiff_t>(read.strides[dimensions_[i]]);
      column.jumps[i] = stride - rewind;
      rewind += stride * (counts[i] - 1);
    }
    return column;
  }

  [[nodiscard]] std::vector<Labels> labels_of(const Selection& selection) const {
    std::vector<Labels> labels;
    const std::vector<std::uint32_t> only{0};
    for (const Coordinate* coordinate : coordinates_) {
      const bool scalar = coordinate->dimension == Coordinate::scalar;
      const std::string lead = key(coordinate->name, labels.empty());
      Labels& one = labels.emplace_back(Labels{
          scalar
              ? -1
              : static_cast<int>(std::ranges::find(dimensions_, coordinate->dimension) - dimensions_.begin()),
          {}});
      for (const std::uint32_t index : scalar ? only : selection[coordinate->dimension]) {
        std::string& cell = one.cells.emplace_back(lead);
        if (coordinate->numbers) {
          append_number(cell, (*coordinate->numbers)[index], json_);
        } else {
          cell += json_ ? json_text(coordinate->texts[index]) : csv_text(coordinate->texts[index]);
        }
      }
    }
    return labels;
  }

  const Cube& cube_;
  const Slice& slice_;
  const std::vector<const DataVariable*>& variables_;
  bool json_;
  std::vector<const Coordinate*> coordinates_;
  std::vector<int> dimensions_;
  std::vector<std::uint32_t> lengths_;
};

}  // namespace

void export_table(const Cube& cube, const Slice& slice, const std::vector<const DataVariable*>& variables,
                  TableFormat format, unsigned threads, const std::function<void(std::string_view)>& write) {
  const TableWriter writer(cube, slice, variables, format);
  write(writer.header());
  const Blocks blocks = writer.blocks();

  // Threads format side by side, and take turns to write.
  constexpr unsigned most_threads = 8;
  std::mutex mutex;
  std::condition_variable turn_changed;
  std::uint64_t turn = 0;
  bool failed = false;
  run_tasks(std::min(thread_count(threads), most_threads), blocks.count(), [&] {
    return [&, text = std::string()](std::uint64_t number) mutable {
      std::unique_lock lock(mutex, std::defer_lock);
      try {
        writer.write_rows(blocks, number, text);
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
