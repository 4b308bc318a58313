#pragma once

// Errors and notes, which name options as their reader would type them. In a format string:
//
//     <max-epochs>      --max-epochs      max_epochs
//     <method=power>    --method power    method="power"
//     <force=true>      --force           force=True
//     <@sweep>          'isoflop sweep'   isoflop.sweep()

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "base/formatted.hpp"
#include "isoflop/error.hpp"

namespace isoflop {

/// An option, as the argument of a message.
struct Mention {
  std::string_view name;
};
inline Mention option(std::string_view name) { return {name}; }

std::string spelled(Mention mention);
/// With its marks spelled out. Never for a user's text.
std::string spelled(std::string_view marked);

/// The option in a text's first mark; empty if it has none.
std::string_view first_mark(std::string_view marked);

}  // namespace isoflop

template <>
struct fmt::formatter<isoflop::Mention> : fmt::formatter<std::string> {
  auto format(isoflop::Mention mention, fmt::format_context& context) const {
    return fmt::formatter<std::string>::format(isoflop::spelled(mention), context);
  }
};

namespace isoflop {

template <class... Args>
std::string say(fmt::format_string<Args...> message, Args&&... args) {  // NOLINT(*-missing-std-forward)
  const fmt::string_view marked = message;
  return formatted_from(spelled(std::string_view(marked.data(), marked.size())),
                        fmt::make_format_args(args...));
}

inline std::string_view option_in(Mention mention) { return mention.name; }
inline std::string_view option_in(const auto& /*other*/) { return {}; }

/// Blames the first option among its arguments, or else the first that it marks.
template <class... Args>
[[noreturn]] void reject(fmt::format_string<Args...> message, Args&&... args) {
  const fmt::string_view marked = message;
  const std::array<std::string_view, sizeof...(Args) + 1> named{option_in(args)...,
                                                                first_mark({marked.data(), marked.size()})};
  const std::string name(
      *std::find_if(named.begin(), named.end() - 1, [](std::string_view one) { return !one.empty(); }));
  throw InputError(say(message, std::forward<Args>(args)...), name);
}

/// Runs `read`, and puts `where` in front of any InputError: an option, or some text.
template <class Where, class Read>
auto blame(const Where& where, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(formatted("{}: {}", where, error.what()),
                     option_in(where).empty() ? error.option() : std::string(option_in(where)));
  }
}

}  // namespace isoflop
