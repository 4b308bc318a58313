#include "arguments.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace isoflop::python {
namespace {

using Numbers = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

std::span<const double> numbers_in(nb::handle array) {
  const auto numbers = nb::cast<Numbers>(array, false);
  return {numbers.data(), numbers.size()};
}

/// As it would be typed after its flag.
std::string item_text(nb::handle item, const Option& meant, Request& request) {
  if (nb::isinstance<nb::float_>(item)) return format_exact(nb::cast<double>(item));
  if (nb::isinstance<Law>(item)) return request.lend(nb::cast<const Law&>(item));
  if (!nb::isinstance<nb::bool_>(item)) return text_of(item);
  if (meant.is_switch()) return nb::cast<bool>(item) ? "true" : "false";
  if (!meant.value.starts_with('[')) reject("{} takes a value, not True or False", option(meant.name));
  return "";
}

void set(const Option& meant, nb::handle value, Request& request) {
  const bool is_law = meant.name == "law";
  if (nb::isinstance<nb::float_>(value) && !meant.is_switch()) {
    request.set(meant.name, std::vector{nb::cast<double>(value)});
  } else if (nb::isinstance<nb::list>(value)) {
    std::vector<std::string> items;
    for (const nb::handle item : value) items.push_back(item_text(item, meant, request));
    request.set(meant.name, join(items, is_law || meant.several == Option::Several::repeated ? "\n" : ", ") +
                                (is_law ? "\n" : ""));
  } else if (nb::ndarray_check(value)) {
    const std::span<const double> numbers = numbers_in(value);
    request.set(meant.name, std::vector(numbers.begin(), numbers.end()));
  } else if (!value.is(Py_False) || !meant.value.starts_with('[')) {
    request.set(meant.name,
                item_text(value, meant, request) + (is_law && nb::isinstance<Law>(value) ? "\n" : ""));
  }
}

void add_cells(nb::handle cells, OptionColumn& column, Request& request) {
  std::vector<double> numbers;
  std::map<PyObject*, std::string> law_names;
  for (const nb::handle cell : cells) {
    const bool is_number = nb::isinstance<nb::float_>(cell);
    numbers.push_back(is_number ? nb::cast<double>(cell) : not_a_number);
    if (nb::isinstance<Law>(cell)) {
      std::string& name = law_names[cell.ptr()];
      if (name.empty()) name = item_text(cell, *column.option, request) + "\n";
      column.add_text(name);
    } else {
      column.add_text(is_number ? "" : item_text(cell, *column.option, request));
    }
  }
  column.own_numbers(std::move(numbers));
}

}  // namespace

std::string text_of(nb::handle text) {
  const nb::object encoded =
      nb::isinstance<nb::bytes>(text)
          ? nb::borrow(text)
          : nb::steal(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (!encoded) throw nb::python_error();
  const auto bytes = nb::borrow<nb::bytes>(encoded);
  std::string letters(bytes.c_str(), bytes.size());
  if (letters.find('\0') != std::string::npos) reject("{} holds a null character", in_quotes(letters));
  return letters;
}

const Option& option_of_keyword(const std::string& keyword, const Options& options,
                                std::string_view function) {
  std::string name = keyword == "with_" ? "with" : keyword;
  std::ranges::replace(name, '_', '-');
  if (const Option* found = find_option(options, name); found != nullptr && name != "json") return *found;
  std::vector<std::string> keywords;
  for (const Option& one : without(options, {"json"})) keywords.push_back(spelled(option(one.name)));
  reject("{} is not a keyword of {}(); {}", in_quotes(keyword), function, suggest(keyword, keywords));
}

Request request_of(const nb::dict& keywords, const Options& options, std::string_view function) {
  Request request;
  for (const auto& [keyword, value] : keywords)
    set(option_of_keyword(text_of(keyword), options, function), value, request);
  return request;
}

OptionTable table_of(const nb::list& columns, std::size_t rows, const Options& options,
                     std::string_view function, Request& request) {
  OptionTable table{rows, {}, [](std::size_t row) { return formatted("at index {}", row); }};
  for (const nb::handle entry : columns) {
    const Option& meant = option_of_keyword(text_of(entry[0]), options, function);
    if (table.column(meant.name) != nullptr)
      reject("{} is both a column and an array; keep one", option(meant.name));
    OptionColumn& column = table.columns.emplace_back(meant, text_of(entry[1]));
    if (nb::isinstance<nb::list>(entry[2])) {
      add_cells(entry[2], column, request);
    } else {
      column.numbers = numbers_in(entry[2]);
    }
    if (column.numbers.size() != rows)
      reject("{} has {} values for {} rows", option(meant.name), column.numbers.size(), rows);
  }
  return table;
}

Sheet sheet_of(const nb::list& columns) {
  Sheet sheet;
  sheet.row_noun = "row";
  sheet.plain_numbers = true;
  std::vector<nb::list> cells;
  for (const nb::handle entry : columns) {
    sheet.header.push_back(text_of(entry[0]));
    cells.push_back(nb::cast<nb::list>(entry[1]));
    if (cells.back().size() != cells.front().size())
      reject("the column {} has {} values, and {} has {}", in_quotes(sheet.header.back()),
             cells.back().size(), in_quotes(sheet.header.front()), cells.front().size());
  }
  for (std::size_t row = 0; !cells.empty() && row < cells.front().size(); ++row) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    sheet.start_row(row);
    for (std::size_t column = 0; column < cells.size(); ++column)
      sheet.add_cell(column, trim(text_of(cells[column][row])));
  }
  return sheet;
}

}  // namespace isoflop::python
