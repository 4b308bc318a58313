#include "report/document.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace isoflop {
namespace {

void append_table(const std::vector<Cells>& rows, std::string_view indent, std::string& text) {
  std::vector<std::size_t> widths;
  for (const Cells& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const Cells& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) line += formatted("{:{}}  ", row[i], widths[i]);
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
}

/// The first line starts with `lead`, and the rest with as many blanks.
void append_wrapped(std::string_view words, std::string_view lead, std::string& text) {
  constexpr std::size_t width = 100;
  const std::string indent(lead.size(), ' ');
  std::string line(lead);
  for (const std::string_view word : split(words, ' ')) {
    if (line.size() > indent.size() && line.size() + 1 + word.size() > width) {
      text.append(line) += '\n';
      line = indent;
    }
    line.append(line.size() > indent.size() ? " " : "").append(word);
  }
  text.append(line) += '\n';
}

/// A report holds the names of its user's files, which must stay text.
std::string escaped(std::string_view plain) {
  const auto in_word = [&](std::size_t at) {
    return at < plain.size() && std::isalnum(static_cast<unsigned char>(plain[at])) != 0;
  };
  std::string text;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const char letter = plain[at];
    if (std::string_view("\\`*[]<>|#&~$").find(letter) != std::string_view::npos ||
        (letter == '_' && !(in_word(at - 1) && in_word(at + 1))))
      text += '\\';
    text += std::iscntrl(static_cast<unsigned char>(letter)) != 0 ? ' ' : letter;
  }
  return text;
}

bool is_gap(const std::vector<Cells>& rows) { return rows.empty() || rows.front() == Cells{""}; }

std::string markdown_table(const std::vector<Cells>& rows) {
  const std::size_t width = std::ranges::max(rows, {}, &Cells::size).size();
  std::string text;
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < width; ++i) text += formatted("| {} ", i < row.size() ? escaped(row[i]) : "");
    text += "|\n";
    for (std::size_t i = 0; &row == rows.data() && i <= width; ++i) text += i < width ? "|---" : "|\n";
  }
  return text;
}

}  // namespace

void Document::title(std::string text) { parts_.push_back({{{std::move(text)}}, "", Kind::title}); }

void Document::section(std::string heading, const std::vector<std::string>& points) {
  gap();
  parts_.push_back({{{std::move(heading)}}, "", Kind::heading});
  for (const std::string& point : points) parts_.push_back({{{point}}, "  - ", Kind::point});
}

void Document::facts(std::vector<Cells> rows) { parts_.push_back({std::move(rows), "  ", Kind::facts}); }

std::string Document::markdown() const {
  std::string text;
  Kind last = Kind::title;
  for (const auto& [rows, indent, kind] : parts_) {
    if (is_gap(rows)) continue;
    if (!text.empty() && (kind != Kind::point || last != Kind::point)) text += '\n';
    last = kind;
    if (kind == Kind::table) {
      text += markdown_table(rows);
    } else if (kind == Kind::facts) {
      for (const Cells& row : rows) text += formatted("- **{}:** {}\n", escaped(row[0]), escaped(row[1]));
    } else {
      constexpr std::array leads{"", "## ", "### ", "- "};
      text += formatted("{}{}\n",
                        leads[static_cast<std::size_t>(kind) - static_cast<std::size_t>(Kind::paragraph)],
                        escaped(rows[0][0]));
    }
  }
  return text;
}

void Document::paragraph(std::string text, std::string_view indent) {
  parts_.push_back({{{std::move(text)}}, std::string(indent), Kind::paragraph});
}
void Document::line(std::string text) { table({Cells{std::move(text)}}); }
void Document::table(std::vector<Cells> rows, std::string_view indent) {
  parts_.push_back({std::move(rows), std::string(indent), Kind::table});
}

void Document::notes(const std::vector<std::string>& notes) {
  if (!notes.empty()) gap();
  for (const std::string& note : notes) paragraph(note);
}

Json Document::json() const {
  constexpr std::array names{"table", "facts", "paragraph", "title", "heading", "point"};
  Json json = Json::array();
  for (const auto& [rows, indent, kind] : parts_) {
    if (!is_gap(rows)) json.push_back({{"kind", names[static_cast<std::size_t>(kind)]}, {"rows", rows}});
  }
  return json;
}

std::string Document::text() const {
  if (markdown_) return markdown();
  std::string text;
  for (const Part& part : parts_)
    part.kind >= Kind::paragraph ? append_wrapped(part.rows[0][0], part.indent, text)
                                 : append_table(part.rows, part.indent, text);
  return text;
}

}  // namespace isoflop
