#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "isoflop/scenario.hpp"

namespace isoflop {

/// One row of a table: a finished run, or a checkpoint of one. What the table does not give is NaN.
struct Run {
  double params = not_a_number;
  double tokens = not_a_number;
  double compute = not_a_number;
  double loss = not_a_number;
  double unique_tokens = infinity;
  std::size_t line = 0;
  std::size_t group = 0;  ///< Checkpoints of one training run share a number; 0 is a run of its own.
};

struct Runs {
  std::vector<Run> rows;

  // Where they came from.
  std::string input;
  std::string sha256;
  std::map<std::string, std::string> columns;  ///< The header that was taken for each role.
  std::vector<std::string> where;
  std::vector<std::size_t> skipped_lines;
  std::vector<std::string> notes;
};

struct TableOptions {
  /// Headers to take, by role: params, tokens, compute, loss, unique_tokens or run.
  std::map<std::string, std::string> columns;
  /// Conditions that a row must meet: column=value, or with !=, <, <=, > or >=.
  std::vector<std::string> where;
};

inline constexpr std::size_t most_table_bytes = std::size_t{64} << 20;

/// Reads a table of runs as people export them; "-" is standard input.
Runs read_runs(const std::filesystem::path& path, const TableOptions& options = {});

}  // namespace isoflop
