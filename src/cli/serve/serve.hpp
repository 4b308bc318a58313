#pragma once

#include "commands/command.hpp"

namespace isoflop::cli {

/// Listens on loopback, gives `announce` the address, and answers until the process is told to stop.
void serve(const explore::Site& site, const Serving& serving,
           const std::function<void(const std::string&)>& announce);

}  // namespace isoflop::cli
