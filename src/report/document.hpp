#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace isoflop {

using Cells = std::vector<std::string>;

/// What a report says, before it is laid out.
class Document {
 public:
  /// Broken into lines as needed.
  void paragraph(std::string text, std::string_view indent = "");
  void title(std::string text);
  /// A gap, a heading, and a point for each.
  void section(std::string heading, const std::vector<std::string>& points);
  /// Names, each with its value.
  void facts(std::vector<Cells> rows);
  /// Never broken.
  void line(std::string text);
  /// A row's last cell takes no part in setting the columns' widths.
  void table(std::vector<Cells> rows, std::string_view indent = "");
  void gap() { line(""); }
  /// A gap and a paragraph for each, if there are any.
  void notes(const std::vector<std::string>& notes);

  void use_markdown() { markdown_ = true; }
  /// Markdown, or else for a terminal that is 100 columns wide.
  [[nodiscard]] std::string text() const;
  /// Each part's kind and rows, for a page to lay out.
  [[nodiscard]] Json json() const;

 private:
  enum class Kind : std::uint8_t { table, facts, paragraph, title, heading, point };
  struct Part {
    std::vector<Cells> rows;
    std::string indent;
    Kind kind;
  };
  [[nodiscard]] std::string markdown() const;

  std::vector<Part> parts_;
  bool markdown_ = false;
};

}  // namespace isoflop
