#include "sweep/host_grid.hpp"

#include <algorithm>
#include <cmath>

#include "base/threads.hpp"
#include "simd/simd_kernels.hpp"

namespace isoflop {

kernels::LawTerms<double> terms_of(const Constants& c) {
  const double log_balance = std::log2(c.alpha * c.A / (c.beta * c.B));
  // A decay of 0 is one too fast to tell from it; with no decay, no size is in excess.
  const bool discounts = c.excess_decay < infinity;
  const double excess_decay = discounts ? std::max(c.excess_decay, 1e-20) : 1;
  return {.floor = c.E,
          .log_a = std::log2(c.A),
          .alpha = c.alpha,
          .log_b = std::log2(c.B),
          .beta = c.beta,
          .gamma = c.gamma,
          .repeat_decay = c.repeat_decay,
          .excess_decay = excess_decay,
          .excess_rate = 1 / (excess_decay * kernels::ln2),
          .log_balance = log_balance,
          .log_fresh_scale = discounts ? log_balance / c.alpha : 1e6,
          .fresh_power = c.beta / c.alpha,
          .growth_gain = -std::expm1(-c.alpha * std::log(1.01))};
}

HostGrid::HostGrid(const Layout& layout, std::size_t law, unsigned threads)
    : layout_(layout), padded_sizes_(layout.study().params.size() + kernels::simd_padding) {
  const Study& study = layout.study();
  grid_.question = study.question;
  grid_.features.attention = study.context.back() > 0;
  grid_.refine = study.refines();
  grid_.own_decay = !study.repeat_decay;
  grid_.attention_scale = 1 / (12 * std::cbrt(study.aspect / 12));
  grid_.within = study.within;
  grid_.last_step = 1e-4;
  for (int axis = 0; axis < Box::axes; ++axis) grid_.axes[axis] = layout.axis(axis).values().data();
  grid_.size_count = static_cast<std::uint32_t>(study.params.size());
  grid_.draw_count = static_cast<std::uint32_t>(study.draw_count());
  grid_.quantiles = study.quantiles.data();
  grid_.quantile_count = static_cast<std::uint32_t>(study.quantiles.size());
  lay_out_laws(study.laws[law]);
  tabulate_sizes(threads);
}

void HostGrid::lay_out_laws(const Law& law) {
  constexpr std::size_t columns = sizeof(kernels::LawTerms<double>) / sizeof(double);
  const std::size_t rows = 1 + grid_.draw_count + kernels::simd_padding;
  laws_.resize(columns * rows);
  std::size_t column = 0;
  grid_.laws =
      map(grid_.laws, [&](const double* /*unset*/) -> const double* { return &laws_[rows * column++]; });
  for (std::size_t row = 0; row < rows; ++row) {
    const Constants& constants = row == 0 || row > grid_.draw_count ? law.constants : law.draws[row - 1];
    grid_.features.excess |= constants.excess_decay < infinity;
    grid_.features.curved |= constants.gamma != 1;
    column = 0;
    map(terms_of(constants), [&](double term) { return laws_[(rows * column++) + row] = term; });
  }
}

void HostGrid::tabulate_sizes(unsigned threads) {
  const auto column = [&](bool wanted) {
    return wanted ? tables_.emplace_back(std::make_unique_for_overwrite<float[]>(padded_sizes_)).get()
                  : nullptr;
  };
  const bool tabled = !grid_.features.attention && !grid_.features.excess;
  const kernels::TableColumns columns{column(true), column(tabled), column(!tabled || grid_.draw_count > 0),
                                      column(grid_.features.attention)};
  grid_.tables = {columns.scale, columns.term, columns.log, columns.inverse_cube_root};

  constexpr std::uint32_t block = 1 << 17;
  const std::uint32_t count = grid_.size_count;
  run_tasks(threads, (count + block - 1) / block, [&] {
    return [&](std::uint64_t number) {
      const auto begin = static_cast<std::uint32_t>(number * block);
      kernels::available_simd_kernels().front()->tabulate(grid_, begin, std::min(count, begin + block),
                                                          columns);
    };
  });
  for (const auto& table : tables_) std::fill(&table[count], table.get() + padded_sizes_, table[count - 1]);
}

}  // namespace isoflop
