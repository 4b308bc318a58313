#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/messages.hpp"

namespace isoflop {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
/// In lower case with - for _, as flags are named.
std::string with_dashes(std::string_view name);
/// With _ for -, as keywords and variables are named.
std::string with_underscores(std::string_view name);
/// The trimmed pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator = ", ");

/// File names can be any bytes, but cubes, law files and pictures hold only UTF-8.
std::string as_utf8(const std::string& text);

/// A user's text, shortened and without line breaks.
std::string on_one_line(std::string_view text);
/// The same, in quotes.
std::string in_quotes(std::string_view text);

/// As it would be pasted into a shell.
std::string shell_word(std::string_view text);

/// The name that a slip of the keys would explain, if there is one.
std::optional<std::string> near_miss(std::string_view typed, const std::vector<std::string>& names);
/// "did you mean X?" if a name is close, or else the list of names if that is short.
std::string suggest(std::string_view typed, const std::vector<std::string>& names);

/// The whole of a file, or of standard input for "-". Rejects one of more than `most_bytes`.
std::string read_text(const std::filesystem::path& path, std::uintmax_t most_bytes);

}  // namespace isoflop
