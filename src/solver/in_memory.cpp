#include "solver/in_memory.hpp"

#include <unistd.h>

#include <cstring>

#include "base/memory.hpp"
#include "base/numbers.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "model/axes.hpp"
#include "solver/describe.hpp"

namespace isoflop {
namespace {

void require_memory(double bytes) {
  static const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (bytes > memory) {
    reject("the study takes {}, but this machine has {} of memory; sweep it to a file with <output>",
           format_bytes(bytes), format_bytes(memory));
  }
}

void copy_tile(const TileData& data, const Variable& variable, const Array& array) {
  const Box whole = data.layout.whole(data.tile.landscape);
  const std::uint64_t first = position_in(whole, index_in(data.tile.box, 0));
  const std::size_t run = data.size() * variable.element_bytes();
  for (std::size_t layer = 0; layer < variable.layers; ++layer) {
    const std::uint64_t at = ((data.tile.law * variable.layers + layer) * volume(whole)) + first;
    std::memcpy(static_cast<std::byte*>(array.data.get()) + (at * variable.element_bytes()),
                data.of(variable) + (layer * run), run);
  }
}

SweepResults described_results(const Layout& layout, const SweepOptions& options) {
  const Stopwatch stopwatch;
  require_memory(layout.total_bytes());
  Pipeline pipeline(layout, options);
  SweepResults results = run_in_memory(layout, pipeline);
  results.schema = schema_of(layout, results.summary, options.command);
  results.summary.seconds = stopwatch.seconds();
  return results;
}

}  // namespace

Array make_array(ValueType type, std::vector<std::string> dimensions, std::vector<std::size_t> shape) {
  Array array{std::move(dimensions), std::move(shape), 1, {}, type};
  for (const std::size_t length : array.shape) array.size *= length;
  const std::size_t bytes = array.size * bytes_of(type);
  const std::align_val_t alignment{bytes < huge_page ? alignof(std::max_align_t) : huge_page};
  array.data = std::shared_ptr<void>(operator new(bytes, alignment),
                                     [alignment](void* data) { operator delete(data, alignment); });
  prefer_huge_pages(array.data.get(), bytes);
  return array;
}

Array make_array(const Layout& layout, const Variable& variable) {
  std::vector<std::string> dimensions;
  std::vector<std::size_t> shape;
  for (const Extent& extent : layout.extents(variable)) {
    dimensions.push_back(extent.name);
    shape.push_back(extent.length);
  }
  return make_array(variable.type, std::move(dimensions), std::move(shape));
}

SweepResults run_in_memory(const Layout& layout, Pipeline& pipeline) {
  SweepResults results;
  for (const Variable& variable : layout.variables())
    results.variables[variable.name] = make_array(layout, variable);
  results.summary = pipeline.run([&](const TileData& data) {
    for (const Variable& variable : layout.variables()) {
      if (data.holds(variable)) copy_tile(data, variable, results.variables.at(variable.name));
    }
  });
  return results;
}

SweepResults sweep_in_memory(const Study& study, const SweepOptions& options) {
  validate(study);
  return described_results(Layout(study), options);
}

SweepResults solve(const Study& study, const Rows& rows, const SweepOptions& options) {
  Study completed = study;
  if (rows.scenario.goal.values != nullptr) completed.goal = axis_at(0, study.question).usual.low;
  validate(completed);
  return described_results(Layout(std::move(completed), rows, Origin::caller), options);
}

}  // namespace isoflop
