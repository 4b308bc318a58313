#pragma once

#include <fmt/format.h>

#include <string>

namespace isoflop {

std::string formatted_from(fmt::string_view pattern, fmt::format_args args);

/// fmt::format, with its engine compiled once rather than in every layer.
template <class... Args>
std::string formatted(fmt::format_string<Args...> pattern, Args&&... args) {  // NOLINT(*-missing-std-forward)
  return formatted_from(pattern, fmt::make_format_args(args...));
}

}  // namespace isoflop
