#include "base/messages.hpp"

#include "base/call.hpp"
#include "base/text.hpp"

namespace isoflop {
namespace {

struct Mark {
  std::size_t begin = std::string_view::npos;
  std::size_t end = 0;
  std::string_view name{};
  std::string_view value{};
};

Mark next_mark(std::string_view text) {
  for (std::size_t begin = text.find('<'); begin != std::string_view::npos;
       begin = text.find('<', begin + 1)) {
    const std::size_t after = text.find_first_not_of("@abcdefghijklmnopqrstuvwxyz-", begin + 1);
    const std::size_t close = text.find('>', begin);
    if (close == std::string_view::npos) break;
    if (after == begin + 1 || (after != close && text[after] != '=')) continue;
    return {begin, close + 1, text.substr(begin + 1, after - begin - 1),
            after == close ? "" : text.substr(after + 1, close - after - 1)};
  }
  return {};
}

std::string in_own_spelling(std::string_view name) {
  if (current_call().spelling == Spelling::flags) return std::string("--").append(name);
  return name == "with" ? "with_" : with_underscores(name);
}

std::string spelled_mark(const Mark& mark) {
  const bool flags = current_call().spelling == Spelling::flags;
  if (mark.name.starts_with('@'))
    return formatted(fmt::runtime(flags ? "'isoflop {}'" : "isoflop.{}()"), mark.name.substr(1));
  if (mark.value.empty()) {
    // A table's heading goes into a format string here.
    std::string typed = spelled(option(mark.name));
    if (typed.find_first_of("{}") != std::string::npos) typed = in_own_spelling(mark.name);
    return typed;
  }
  const std::string name = in_own_spelling(mark.name);
  if (mark.value == "true") return name + (flags ? "" : "=True");
  if (flags) return formatted("{} {}", name, mark.value);
  // A value that is in quotes already keeps its own.
  return formatted(fmt::runtime(mark.value.starts_with('\'') ? "{}={}" : "{}=\"{}\""), name, mark.value);
}

}  // namespace

std::string spelled(Mention mention) {
  const auto& typed_as = current_call().typed_as;
  const auto typed = typed_as.find(mention.name);
  return typed != typed_as.end() ? typed->second : in_own_spelling(mention.name);
}

std::string spelled(std::string_view marked) {
  std::string text;
  for (Mark mark = next_mark(marked); mark.end > 0; mark = next_mark(marked)) {
    text.append(marked.substr(0, mark.begin)).append(spelled_mark(mark));
    marked.remove_prefix(mark.end);
  }
  return text.append(marked);
}

std::string_view first_mark(std::string_view marked) {
  const std::string_view name = next_mark(marked).name;
  return name.starts_with('@') ? "" : name;
}

}  // namespace isoflop
