#pragma once

#include <functional>
#include <span>
#include <vector>

#include "isoflop/fit.hpp"

namespace isoflop {

/// How many times each row counts: 1 in a plain fit, 0 if held out, any number in a resample.
using Weights = std::vector<double>;

/// The rows' groups, numbered from 0 without gaps.
struct Groups {
  explicit Groups(std::span<const Run> rows);

  std::vector<std::size_t> of_row;
  std::size_t count = 0;
};

/// Gives the value of each estimate for one resample, or nothing if it cannot be fitted.
using Estimator = std::function<std::vector<double>(std::size_t number, const Weights& weights)>;

/// Resamples whole runs, and fills in the estimates' errors and intervals. Resample n is a function of
/// the seed and n alone. Any that could not be fitted are told in `notes`.
void bootstrap(std::span<const Run> rows, const FitOptions& options, const Estimator& estimator,
               std::vector<Estimate>& estimates, std::vector<std::string>& notes);

std::vector<double> values_of(const std::vector<Estimate>& estimates);

/// Throws InputError unless every row has a size, a token count and a loss that are positive.
void require_sizes_and_tokens(const Runs& runs);

/// How many values differ by more than 1%.
std::size_t count_distinct(std::vector<double> values);

template <class Projection>
std::vector<double> column_of(std::span<const Run> rows, Projection projection) {
  std::vector<double> values;
  values.reserve(rows.size());
  for (const Run& run : rows) values.push_back(std::invoke(projection, run));
  return values;
}

}  // namespace isoflop
