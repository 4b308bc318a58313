#include "solver/host_grid.hpp"

#include <algorithm>

#include "base/call.hpp"
#include "base/memory.hpp"
#include "base/threads.hpp"
#include "formula/compile.hpp"
#include "model/axes.hpp"
#include "model/evaluator.hpp"
#include "model/law_terms.hpp"
#include "simd/simd_kernels.hpp"

namespace isoflop {

HostGrid::HostGrid(const Layout& layout, std::size_t law, unsigned threads)
    : layout_(layout), padded_sizes_(layout.study().params.size() + kernels::simd_padding) {
  const Study& study = layout.study();
  grid_.question = study.question;
  grid_.features.attention = study.context.back() > 0 ||
                             (layout.rows() != nullptr && layout.rows()->scenario.context.values != nullptr);
  grid_.refine = study.refines();
  grid_.own_decay = !study.repeat_decay;
  grid_.attention_scale = attention_scale(study.aspect);
  grid_.within = study.within;
  grid_.within_is_loss = study.within_is_loss;
  grid_.more_tokens = study.more_tokens.value_or(-1);
  grid_.features.training_only =
      study.training_only &&
      (study.inference_tokens.back() > 0 ||
       (layout.rows() != nullptr && layout.rows()->scenario.inference_tokens.values != nullptr));
  grid_.last_step = layout.origin() == Origin::plan ? 1e-7 : 1e-4;
  for (int axis = 0; axis <= size_axis; ++axis) grid_.axes[axis] = layout.axis(axis).values().data();
  if (grid_.own_decay) grid_.axes[decay_axis] = &study.laws[law].constants.repeat_decay;
  grid_.limits_memory = limits_memory(study) ||
                        (layout.rows() != nullptr && layout.rows()->scenario.max_memory.values != nullptr);
  grid_.bytes_per_param = study.bytes_per_param;
  grid_.variants = 1;
  for (int axis = 0; axis < Box::constant_axes; ++axis) {
    grid_.constant_counts[axis] = static_cast<std::uint32_t>(layout.axis(Box::first_constant + axis).size());
    grid_.variants *= grid_.constant_counts[axis];
  }
  grid_.size_count = static_cast<std::uint32_t>(study.params.size());
  grid_.draw_count = static_cast<std::uint32_t>(study.draw_count());
  grid_.quantiles = study.quantiles.data();
  grid_.quantile_count = static_cast<std::uint32_t>(study.quantiles.size());
  lay_out_laws(study.laws[law]);
  grid_.smallest = kernels::size_of(study.params.front(), grid_.features);
  grid_.largest = kernels::size_of(study.params.back(), grid_.features);
  if (search_) {
    prepare_search();
  } else if (!grid_.refine) {
    tabulate_sizes(threads);
  }
}

std::uint64_t HostGrid::most_bytes(const Layout& layout) {
  const Study& study = layout.study();
  std::uint64_t doubles = study.quantiles.size();
  for (int axis = 0; axis < Box::axes; ++axis) doubles += layout.axis(axis).size();
  const std::uint64_t tabled = study.refines() ? 0 : study.params.size() + kernels::simd_padding;
  std::uint64_t rows = 1 + study.draw_count();
  for (const SweptConstant& constant : study.constants) rows *= constant.values.size();
  rows += kernels::simd_padding;
  std::uint64_t of_forms = 0;
  for (const Law& law : study.laws) {
    const Form* form = form_of(law);
    if (form == nullptr) continue;
    of_forms = std::max<std::uint64_t>(
        of_forms,
        (((form->constants.size() * rows) + (form->combinations() * 2 * most_choices)) * sizeof(double)) +
            (form->compiled->code.instructions.size() * sizeof(kernels::Instruction)));
  }
  return (doubles * sizeof(double)) + (tabled * sizeof(kernels::Size<float>)) + of_forms +
         (rows * (sizeof(kernels::LawTerms<double>) + sizeof(kernels::LawTerms<float>)));
}

void HostGrid::lay_out_laws(const Law& law) {
  constexpr std::size_t columns = sizeof(kernels::LawTerms<double>) / sizeof(double);
  const Study& study = layout_.study();
  const std::size_t each = 1 + grid_.draw_count;
  const std::size_t rows = (grid_.variants * each) + (grid_.draw_count > 0 ? kernels::simd_padding : 0);
  laws_.resize(columns * rows);
  std::size_t column = 0;
  grid_.laws =
      map(grid_.laws, [&](const double* /*unset*/) -> const double* { return &laws_[rows * column++]; });
  if (law.family != Family::chinchilla) search_.emplace(law, rows, choice_names(study.laws));

  std::vector<std::optional<ConstantKey>> swept;
  swept.reserve(study.constants.size());
  for (const SweptConstant& constant : study.constants) swept.push_back(exact_key(law, constant.name));
  Constants constants;
  for (std::size_t row = 0; row < rows; ++row) {
    if (row % 4096 == 4095) checkpoint();
    constants = row % each == 0 ? law.constants : law.draws[(row % each) - 1];
    for (std::size_t axis = swept.size(), variant = row / each; axis-- > 0;
         variant /= grid_.constant_counts[axis]) {
      if (swept[axis])
        swept[axis]->of(constants) = study.constants[axis].values[variant % grid_.constant_counts[axis]];
    }
    kernels::LawTerms<double> terms = law_terms(constants);
    if (search_) {
      search_->set_row(row, constants);
    } else {
      grid_.features.excess |= features_of(constants).excess;
      grid_.features.curved |= features_of(constants).curved;
    }
    if (study.match) terms.matched_loss = Evaluator(law, constants).loss(*study.match);
    column = 0;
    map(terms, [&](double term) { return laws_[(rows * column++) + row] = term; });
  }
  grid_.term_varies = map(grid_.laws, [&](const double* terms) {
    return std::any_of(terms, terms + rows, [&](double term) { return term != terms[0]; });
  });
  rough_laws_.assign(laws_.begin(), laws_.end());
  grid_.rough_laws = columns_in(rough_laws_.data());
}

void HostGrid::prepare_search() {
  // The quick way is not for the endless budgets that a plan may ask about.
  const Rows* rows = layout_.rows();
  bool quick = grid_.refine && !grid_.features.attention && search_->has_plain_overfit_constants();
  for (std::size_t row = 0; quick && layout_.origin() == Origin::plan &&
                            rows->scenario.goal.values != nullptr && row < rows->count;
       ++row)
    quick = rows->scenario.goal[row] <= 1e50;
  const bool only_quick = quick && grid_.question == Question::budget && !layout_.study().landscape &&
                          !layout_.study().draws_in_money && layout_.find(Field::params_low) == nullptr &&
                          layout_.find(Field::data_cost) == nullptr;
  if (!only_quick) search_->prove_shapes();
  grid_.search = search_->search();
  grid_.search.is_plain_overfit = quick;
}

void HostGrid::tabulate_sizes(unsigned threads) {
  const auto column = [&](bool wanted) {
    return wanted ? tables_.emplace_back(std::make_unique_for_overwrite<float[]>(padded_sizes_)).get()
                  : nullptr;
  };
  const bool tabled = grid_.tabled();
  const kernels::TableColumns columns{column(true), column(tabled), column(!tabled || grid_.draw_count > 0),
                                      column(grid_.features.attention)};
  grid_.tables = {columns.scale, columns.term, columns.log, columns.inverse_cube_root};

  for (const auto& table : tables_) prefer_huge_pages(table.get(), padded_sizes_ * sizeof(float));

  constexpr std::uint32_t block = huge_page / sizeof(float);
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
