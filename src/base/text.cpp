#include "base/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <numeric>
#include <system_error>

#include "base/json.hpp"
#include "base/numbers.hpp"

namespace isoflop {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
  };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return lower;
}

std::string with_dashes(std::string_view name) {
  std::string dashed = lowercase(name);
  std::ranges::replace(dashed, '_', '-');
  return dashed;
}

std::string with_underscores(std::string_view name) {
  std::string joined(name);
  std::ranges::replace(joined, '-', '_');
  return joined;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const std::size_t end = text.find(separator);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return formatted("{}", fmt::join(pieces, separator));
}

std::string as_utf8(const std::string& text) { return parse_json(json_text(text)).get<std::string>(); }

std::string on_one_line(std::string_view text) {
  constexpr std::size_t longest = 200;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text.size() > longest ? shown + "..." : shown;
}

std::string in_quotes(std::string_view text) { return "'" + on_one_line(text) + "'"; }

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_.,:/=+%@").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) letter == '\'' ? word += R"('\'')" : word += letter;
  return word + "'";
}

std::optional<std::string> near_miss(std::string_view typed, const std::vector<std::string>& names) {
  const std::string lower = lowercase(typed.substr(0, 100));
  const auto distance = [&](const std::string& name) {
    const std::string other = lowercase(name);
    const bool part_of_it = lower.size() > 3 && other.find(lower) != std::string::npos;
    return std::min(edit_distance(lower, other), part_of_it ? std::size_t{2} : lower.size() + other.size());
  };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (nearest == names.end()) return std::nullopt;
  // Another word in front or behind makes another name, as in active-params, not a slip of this one.
  const std::string stem = nearest->substr(std::min(nearest->find_first_not_of('-'), nearest->size()));
  const bool adds_a_word =
      lower.size() > nearest->size() + 2 && lower.find(lowercase(stem)) != std::string::npos;
  if (adds_a_word || distance(*nearest) > (lower.size() + 1) / 3) return std::nullopt;
  return *nearest;
}

std::string suggest(std::string_view typed, const std::vector<std::string>& names) {
  constexpr std::size_t most_listed = 24;
  if (names.empty()) return "there is none to choose from";
  if (const auto name = near_miss(typed, names)) return formatted("did you mean {}?", *name);
  if (names.size() > most_listed) return formatted("none of the {} names is close to it", names.size());
  return "choose from " + join(names);
}

std::string read_text(const std::filesystem::path& path, std::uintmax_t most_bytes) {
  const auto unreadable = [&] {
    reject("cannot read {}: {}", in_quotes(path.string()), std::generic_category().message(errno));
  };
  const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
  const std::unique_ptr<std::FILE, decltype(close)> file(path == "-" ? nullptr
                                                                     : std::fopen(path.c_str(), "rb"));
  std::FILE* stream = path == "-" ? stdin : file.get();
  if (stream == nullptr) unreadable();

  std::string text;
  std::array<char, 1 << 16> block{};
  while (std::feof(stream) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), stream));
    if (std::ferror(stream) != 0) unreadable();
    if (text.size() > most_bytes)
      reject("{} is over the limit of {}", in_quotes(path.string()),
             format_bytes(static_cast<double>(most_bytes)));
  }
  return text;
}

}  // namespace isoflop
