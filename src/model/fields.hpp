#pragma once

// The names by which users know results.

#include <array>
#include <string>

#include "isoflop/scenario.hpp"

namespace isoflop {

struct Description {
  const char* name;
  const char* units;
  const char* long_name;
};

Description describe(Field field);
inline constexpr std::array<const char*, 6> status_names{"infeasible",   "token_cap",  "smallest_size",
                                                         "largest_size", "unreliable", "saturated"};

/// "token_cap, unreliable"
std::string status_text(int bits);

}  // namespace isoflop
