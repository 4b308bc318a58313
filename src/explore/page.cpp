#include "explore/page.hpp"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "cube/regions.hpp"
#include "plot/captions.hpp"

namespace isoflop::explore {

/// The build fills these from the folder `page` and from D3, or leaves them empty.
namespace page_files {
extern const std::string_view html;
extern const std::string_view style;
extern const std::string_view script;
}  // namespace page_files

namespace {

std::string base64(std::span<const std::byte> bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  return text;
}

template <class T>
std::string base64_as(std::span<const double> values) {
  const std::vector<T> narrowed(values.begin(), values.end());
  return base64(std::as_bytes(std::span(narrowed)));
}

/// By which the page's policy lets this script run, and no other.
std::string digest_of(std::string_view script) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(script.data()), script.size(), digest.data());
  return base64(std::as_bytes(std::span(digest)));
}

/// With no "<", nothing in it can end its element.
std::string inert(const Json& json) {
  std::string text;
  for (const char letter : json_text(json)) letter == '<' ? text += "\\u003c" : text += letter;
  return text;
}

}  // namespace

void require_explorer() {
  if (page_files::html.empty()) {
    throw std::runtime_error(
        "this build has no explorer; install D3 and libevent, as in 'apt install node-d3 libevent-dev', and "
        "build again");
  }
}

std::string page_with(Json start) {
  require_explorer();
  start["bits"] = {{"infeasible", status::infeasible},
                   {"wall", status::token_cap},
                   {"unreliable", status::unreliable},
                   {"extrapolated", Regions::extrapolated}};
  for (int bits = 0; bits < Regions::extrapolated; ++bits)
    start["statuses"].push_back(plot::status_words(bits));
  return formatted(fmt::runtime(page_files::html), fmt::arg("style", page_files::style),
                   fmt::arg("script", page_files::script), fmt::arg("digest", digest_of(page_files::script)),
                   fmt::arg("start", inert(start)));
}

Json packed(std::span<const double> values, const std::vector<std::size_t>& strides, ValueType type) {
  const auto is_byte = [](double value) { return value >= 0 && value < 256 && value == std::floor(value); };
  if (type == ValueType::int8 && std::ranges::all_of(values, is_byte))
    return {{"bytes", 1}, {"strides", strides}, {"data", base64_as<std::uint8_t>(values)}};
  if (type == ValueType::float64)
    return {{"bytes", 8}, {"strides", strides}, {"data", base64_as<double>(values)}};
  return {{"bytes", 4}, {"strides", strides}, {"data", base64_as<float>(values)}};
}

}  // namespace isoflop::explore
