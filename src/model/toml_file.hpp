#pragma once

// Its default, a string stream for each number, takes ten times as long over the draws of a law.
#define TOML_FLOAT_CHARCONV 1
#include <toml++/toml.h>

#include <filesystem>
#include <string>

#include "base/text.hpp"

namespace isoflop {

/// "'law.toml', line 3", for messages.
inline std::string place_in(const std::filesystem::path& path, const toml::source_region& source) {
  return fmt::format("{}, line {}", in_quotes(path.string()), source.begin.line);
}

/// `remedy` follows a syntax error.
inline toml::table read_toml(const std::filesystem::path& path, std::string_view remedy) {
  constexpr std::uintmax_t most_bytes = 32 << 20;
  try {
    return toml::parse(read_text(path, most_bytes));
  } catch (const toml::parse_error& error) {
    reject("{}: not valid UTF-8 TOML ({}); {}", place_in(path, error.source()), error.description(), remedy);
  }
}

}  // namespace isoflop
