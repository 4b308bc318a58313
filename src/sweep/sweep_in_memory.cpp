#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "sweep/pipeline.hpp"

namespace isoflop {
namespace {

Array make_array(const Layout& layout, const Variable& variable) {
  Array array{.dimensions = {}, .shape = {}, .size = 1, .data = {}};
  for (const Extent& extent : layout.extents(variable)) {
    array.dimensions.push_back(extent.name);
    array.shape.push_back(extent.length);
    array.size *= extent.length;
  }
  // Touching small pages for the first time would take longer than computing what goes in them.
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t bytes = array.size * variable.element_bytes();
  const std::align_val_t alignment{bytes < huge_page ? alignof(std::max_align_t) : huge_page};
  array.data = std::shared_ptr<void>(operator new(bytes, alignment),
                                     [alignment](void* data) { operator delete(data, alignment); });
  if (bytes >= huge_page) madvise(array.data.get(), bytes, MADV_HUGEPAGE);
  return array;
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

}  // namespace

SweepResults sweep_in_memory(const Study& study, const SweepOptions& options) {
  const Stopwatch stopwatch;
  validate(study);
  const Layout layout(study);
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (layout.total_bytes() > memory) {
    reject("the study takes {}, but this machine has {} of memory; sweep it to a file",
           format_bytes(layout.total_bytes()), format_bytes(memory));
  }

  SweepResults results;
  for (const Variable& variable : layout.variables())
    results.variables[variable.name] = make_array(layout, variable);
  results.summary = Pipeline(layout, options).run([&](const TileData& data) {
    for (const Variable& variable : layout.variables()) {
      if (data.holds(variable)) copy_tile(data, variable, results.variables.at(variable.name));
    }
  });
  results.summary.seconds = stopwatch.seconds();
  return results;
}

}  // namespace isoflop
