#include "table/sheet.hpp"

#include <algorithm>

#include "base/call.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace isoflop {

void Sheet::start_row(std::size_t number) {
  checkpoint();
  first_cells_.push_back(static_cast<std::uint32_t>(cells_.size()));
  numbers_.push_back(static_cast<std::uint32_t>(number));
}

void Sheet::add_cell(std::size_t column, std::string_view text) {
  // JSON can repeat a run's settings on each of its checkpoints.
  constexpr std::size_t most_bytes = 1 << 29;
  if (text.empty()) return;
  if (text_.size() + (cells_.size() * sizeof(Cell)) > most_bytes)
    reject("as a table it is over the limit of {}; leave out some keys", format_bytes(most_bytes));
  text_ += text;
  cells_.push_back({static_cast<std::uint32_t>(column), static_cast<std::uint32_t>(text_.size())});
}

std::string Sheet::place(std::size_t row) const { return formatted("{} {}", row_noun, numbers_[row]); }

std::string_view Sheet::cell(std::size_t row, std::size_t column) const {
  const auto last = row + 1 < rows() ? cells_.begin() + first_cells_[row + 1] : cells_.end();
  const auto found =
      std::ranges::lower_bound(cells_.begin() + first_cells_[row], last, column, {}, &Cell::column);
  if (found == last || found->column != column) return {};
  const std::uint32_t begin = found == cells_.begin() ? 0 : (found - 1)->end;
  return std::string_view(text_).substr(begin, found->end - begin);
}

Sheet read_sheet(std::string_view text, const HeaderScore& score, int least_numbers) {
  if (text.find('\0') != std::string_view::npos)
    reject("it is not UTF-8 text (it may be UTF-16, or a spreadsheet's own format); save it as CSV UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  // A title may begin with a bracket too.
  const std::string_view start = trim(text);
  const bool json =
      start.starts_with('{') || (start.starts_with('[') && trim(start.substr(1)).find_first_of("{[]") == 0);
  return json ? read_json(text, score) : read_delimited(text, score, least_numbers);
}

}  // namespace isoflop
