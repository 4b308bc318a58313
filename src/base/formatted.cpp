#include "base/formatted.hpp"

namespace isoflop {

std::string formatted_from(fmt::string_view pattern, fmt::format_args args) {
  return fmt::vformat(pattern, args);
}

}  // namespace isoflop
