#include <algorithm>
#include <cmath>

#include "fit/optimiser.hpp"

namespace isoflop {
namespace {

// In the order of FitRows, with the weight last.
constexpr std::size_t fit_columns = 6;
constexpr std::size_t weight_column = fit_columns - 1;

}  // namespace

FitData::FitData(std::size_t count)
    : padded_((count + kernels::FitRows::padding - 1) / kernels::FitRows::padding *
              kernels::FitRows::padding),
      values_(fit_columns * padded_, 1) {
  for (std::size_t row = count; row < padded_; ++row) at(weight_column, row) = 0;
}

FitData::FitData(std::span<const Run> rows) : FitData(rows.size()) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Run& run = rows[row];
    const std::array values{std::log2(run.params), std::log2(run.tokens), run.tokens, run.unique_tokens,
                            std::log2(run.loss)};
    for (std::size_t column = 0; column < values.size(); ++column) at(column, row) = values[column];
    repeats_ = repeats_ || run.tokens > run.unique_tokens;
  }
  total_weight_ = static_cast<double>(rows.size());
}

FitData FitData::weighted(const Weights& weights) const {
  std::vector<std::uint32_t> rows(weights.size() + 1);
  std::size_t count = 0;
  for (std::uint32_t row = 0; row < weights.size(); ++row) {
    // Without a branch, which a resample would make unpredictable.
    rows[count] = row;
    count += weights[row] > 0 ? 1 : 0;
  }
  FitData kept(count);
  kept.repeats_ = repeats_;
  for (std::size_t column = 0; column < fit_columns; ++column) {
    const double* from = column == weight_column ? weights.data() : &values_[column * padded_];
    for (std::size_t i = 0; i < count; ++i) kept.at(column, i) = from[rows[i]];
  }
  for (const double weight : weights) kept.total_weight_ += weight;
  return kept;
}

kernels::FitRows FitData::rows() const {
  const auto column = [&](std::size_t number) { return values_.data() + (number * padded_); };
  return {column(0),
          column(1),
          column(2),
          column(3),
          column(4),
          column(weight_column),
          static_cast<std::uint32_t>(padded_)};
}

}  // namespace isoflop
