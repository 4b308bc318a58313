#include "table/records.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace isoflop {

bool RecordReader::next() {
  while (!rest_.empty()) {
    read_record();
    if (!std::ranges::all_of(fields_, &std::string::empty)) return true;
  }
  return false;
}

void RecordReader::skip_blanks() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(delimiter_ == '\t' ? " " : " \t"), rest_.size()));
}

void RecordReader::read_quoted(std::string& field) {
  while (rest_.starts_with('"')) {
    const std::size_t close = rest_.find('"', 1);
    unclosed_ = close == std::string_view::npos;
    const std::string_view inside = rest_.substr(1, close - 1);
    next_line_ += static_cast<std::size_t>(std::ranges::count(inside, '\n'));
    field += inside;
    rest_.remove_prefix(unclosed_ ? rest_.size() : close + 1);
    if (rest_.starts_with('"')) field += '"';
  }
}

void RecordReader::read_record() {
  constexpr std::size_t most_fields = 100'000;
  const std::array ends{delimiter_, delimiter_ == ' ' ? '\t' : delimiter_, '\n', '\r'};
  fields_.clear();
  line_ = next_line_++;
  while (true) {
    if (fields_.size() == most_fields)
      reject("line {} has over {} fields, which is the limit", line_, most_fields);
    std::string& field = fields_.emplace_back();
    skip_blanks();
    read_quoted(field);
    const std::size_t end = std::min(rest_.find_first_of(ends.data(), 0, ends.size()), rest_.size());
    field += rest_.substr(0, end);
    field = std::string(trim(field));
    rest_.remove_prefix(end);
    if (rest_.empty()) return;
    const char ending = rest_.front();
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    if (ending == '\n' || ending == '\r') return;
  }
}

}  // namespace isoflop
