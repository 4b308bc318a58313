#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace isoflop {

using Json = nlohmann::ordered_json;

/// NaN and inf become null, and bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json, int indent = -1);
Json parse_json(std::string_view text);

}  // namespace isoflop
