#pragma once

#include <string>
#include <vector>

namespace isoflop::cli {

/// Runs the command that the program's arguments name, and returns its exit status.
int run(const std::vector<std::string>& arguments);

}  // namespace isoflop::cli
