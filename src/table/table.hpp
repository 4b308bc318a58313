#pragma once

#include "table/columns.hpp"

namespace isoflop {

/// The cells of the columns that have a role, for the rows that meet the conditions.
struct Table {
  struct Column {
    std::string heading;
    std::vector<std::string> cells;
  };

  Header header;
  std::array<std::optional<Column>, role_names.size()> columns;
  std::vector<std::size_t> lines;

  [[nodiscard]] const std::optional<Column>& operator[](Role role) const {
    return columns[static_cast<std::size_t>(role)];
  }
};

/// Finds the delimiter and the header, which may have a title above it.
Table parse_table(std::string_view text, const TableOptions& options);

}  // namespace isoflop
