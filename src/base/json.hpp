#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace isoflop {

using Json = nlohmann::ordered_json;

/// NaN and inf become null, and bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// File names can be any bytes, but cubes and law files hold only UTF-8.
inline std::string as_utf8(const std::string& text) {
  return Json::parse(json_text(text)).get<std::string>();
}

}  // namespace isoflop
