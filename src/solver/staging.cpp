#include "solver/staging.hpp"

#include <cmath>

#include "base/numbers.hpp"
#include "simd/simd_kernels.hpp"

namespace isoflop {

void Staging::start(std::size_t first, std::uint32_t count) {
  first_ = first;
  count_ = count;
  copies_used_ = 0;
  missing_.clear();
}

const double* Staging::take(Column column, double usual, Limit limit, Mention name) {
  const auto allowed = [&](const double* values) {
    return kernels::available_simd_kernels().front()->all_within(values, count_, limit.low, limit.high,
                                                                 limit.or_zero ? 0 : limit.low,
                                                                 limit.or_infinity ? infinity : limit.high);
  };
  if (column.values != nullptr && column.stride == 1 && allowed(column.values + first_))
    return column.values + first_;

  if (copies_used_ == copies_.size()) copies_.emplace_back();
  std::vector<double>& copy = copies_[copies_used_++];
  copy.assign(count_, usual);
  if (column.values == nullptr) return copy.data();
  for (std::uint32_t row = 0; row < count_; ++row) copy[row] = column[first_ + row];
  if (allowed(copy.data())) return copy.data();
  for (std::uint32_t row = 0; row < count_; ++row) {
    if (std::isnan(copy[row])) {
      missing_.push_back(row);
      copy[row] = usual;
    } else if (!limit.allows(copy[row])) {
      blame(name, [&] { limit.check(formatted("at index {}", first_ + row), copy[row]); });
    }
  }
  return copy.data();
}

kernels::Columns Staging::take(const Layout& layout, const Box& box) {
  kernels::Columns columns{};
  if (layout.rows() == nullptr) return columns;
  start(box.start[0], box.count[0]);
  for (int number = 0; number < kernels::Columns::count; ++number) {
    const Column column = column_at(*layout.rows(), number);
    if (column.values == nullptr && number > 0) continue;
    const int axis = std::min(number, size_axis);
    const AxisInfo& info = layout.describe_axis(axis);
    const double usual =
        number == kernels::Columns::largest_size ? info.limit.high : layout.axis(axis).front();
    columns.of[number] =
        take(column, number == kernels::Columns::smallest_size ? info.limit.low : usual,
             layout.origin() == Origin::caller ? info.limit : Limit{0, infinity},
             option(number == 0 && layout.study().training_only ? "train-compute" : info.option.name));
  }

  const double* smallest = columns.of[kernels::Columns::smallest_size];
  const double* largest = columns.of[kernels::Columns::largest_size];
  for (std::uint32_t row = 0; smallest != largest && row < count_; ++row) {
    const Interval sizes{smallest != nullptr ? smallest[row] : layout.study().params.front(),
                         largest != nullptr ? largest[row] : layout.study().params.back()};
    if (sizes.low > sizes.high)
      reject("<params>: at index {}, the smallest size, {}, is above the largest", first_ + row,
             format_count(sizes.low));
  }
  return columns;
}

void Staging::blank_missing(const TileData& data) const {
  for (const Variable& variable : data.layout.variables()) {
    for (const std::uint32_t row : missing_) {
      for (std::size_t layer = 0; layer < variable.layers; ++layer)
        data.set(variable, row, layer, variable.without_answer());
    }
  }
}

}  // namespace isoflop
