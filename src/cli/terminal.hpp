#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/threads.hpp"

namespace isoflop::cli {

using Row = std::vector<std::string>;

/// Prints left-aligned columns. A row's last cell takes no part in setting their widths.
void print_table(const std::vector<Row>& rows, std::string_view indent = "");
/// Prints text broken at 100 columns, with `lead` before the first line and the rest indented to match.
void print_wrapped(std::string_view lead, std::string_view text);
/// A remark on standard error.
void print_note(std::string_view text);
void print_json(const Json& json);

/// A line on standard error that rewrites itself. It shows only on a terminal, and only for slow jobs.
class ProgressLine {
 public:
  explicit ProgressLine(double scenarios);
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void update(double done);

 private:
  double scenarios_;
  bool on_terminal_;
  double last_shown_ = 0;
  Stopwatch stopwatch_;
};

}  // namespace isoflop::cli
