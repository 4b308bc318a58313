#pragma once

// plan() and predict(), for many rows at once.

#include "plan/row_solver.hpp"

namespace isoflop {

/// All but `lifted` and `uncertainty`.
std::vector<Plan> plan_rows(const RowSolver& solver, std::span<const Row> rows);

/// The study as predict() sees it: a budget for training any size, with no cap.
Study as_for_a_model(Study study);
/// The solver has such a study. With `draws`, which the law must have, they get their uncertainty.
std::vector<Prediction> predict_rows(const RowSolver& solver, std::vector<Row> rows,
                                     std::span<const Model> models, bool draws);

std::vector<Opinion> second_opinions(const Study& study, const Law& law, Row row, const Solution& best);

/// Each combination of a formula's choices, taken alone.
std::vector<Solution> each_choice(const Study& study, const Law& law);

std::vector<Solution> with_waste(const Study& study, const Law& law, std::vector<Solution> solutions);

/// Each size of a study's list, taken alone.
std::vector<Solution> listed_sizes(const Study& study, const Law& law);

}  // namespace isoflop
