#include "formula/reader.hpp"

#include <array>
#include <charconv>

#include "base/text.hpp"

namespace isoflop::grammar {
namespace {

using Function = std::pair<std::string_view, Term::Kind>;
constexpr std::array functions{Function{"exp", Term::Kind::exp},     Function{"expm1", Term::Kind::expm1},
                               Function{"log", Term::Kind::log},     Function{"ln", Term::Kind::log},
                               Function{"log1p", Term::Kind::log1p}, Function{"log2", Term::Kind::log2},
                               Function{"log10", Term::Kind::log10}, Function{"sqrt", Term::Kind::sqrt},
                               Function{"abs", Term::Kind::abs},     Function{"min", Term::Kind::min},
                               Function{"max", Term::Kind::max}};

constexpr std::string_view name_letters = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::string_view blanks = " \t\r\n";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace

bool is_function(std::string_view name) { return std::ranges::count(functions, name, &Function::first) > 0; }

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) &&
         text.find_first_not_of(name_letters) == std::string_view::npos;
}

Token Reader::next() {
  start_ = end_ = std::min(text_.find_first_not_of(blanks, end_), text_.size());
  if (start_ == text_.size()) return {};
  const std::string_view rest = text_.substr(start_);
  if (is_digit(rest[0]) || rest[0] == '.') {
    Token token{Token::Type::value};
    const auto [after, error] = std::from_chars(rest.data(), rest.data() + rest.size(), token.term.number);
    if (error != std::errc()) refuse("this is not a number that float64 holds");
    end_ += static_cast<std::size_t>(after - rest.data());
    if (is_name(text_.substr(end_, 1)))
      refuse("a letter follows this number; write 6 * N for 6N, and 1e9 for 1B");
    return token;
  }
  if (is_name(rest.substr(0, 1))) return word();
  if (std::string_view("+-*/^(),").find(rest[0]) == std::string_view::npos)
    refuse(
        "this character has no meaning; a formula has numbers, names, + - * / ^, commas and round brackets");
  const bool stars = rest.starts_with("**");
  end_ += stars ? 2 : 1;
  return {Token::Type::sign, {}, stars ? '^' : rest[0]};
}

Token Reader::word() {
  end_ = std::min(text_.find_first_not_of(name_letters, start_), text_.size());
  const std::string_view name = text_.substr(start_, end_ - start_);
  if (const auto* function = std::ranges::find(functions, name, &Function::first);
      function != functions.end()) {
    const bool extreme = function->second == Term::Kind::min || function->second == Term::Kind::max;
    return {extreme ? Token::Type::extreme : Token::Type::function, {function->second}};
  }
  if (const auto found = std::ranges::find(names_, name); found != names_.end()) {
    positions.push_back(start_ + 1);
    return {Token::Type::value, {Term::Kind::variable, 0, static_cast<std::size_t>(found - names_.begin())}};
  }
  const bool called = trim(text_.substr(end_)).starts_with('(');
  std::vector<std::string> known = called ? std::vector<std::string>() : names_;
  for (const Function& function : std::span(functions).first(called ? functions.size() : 0))
    known.emplace_back(function.first);
  const auto other_case = std::ranges::find(known, lowercase(name), lowercase);
  refuse(formatted(
      "{} is an unknown {}; {}", in_quotes(name), called ? "function" : "name",
      other_case != known.end() ? "letter case counts, so write " + *other_case : suggest(name, known)));
}

int Reader::deeper(int levels) const {
  constexpr int most = 64;
  if (levels >= most)
    refuse(formatted("it nests over {} levels deep; name some of its parts under [let]", most));
  return levels + 1;
}

void Reader::refuse(std::string_view problem) const { reject("at position {}: {}", start_ + 1, problem); }

}  // namespace isoflop::grammar
