#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "model/options.hpp"

namespace isoflop::cli {

struct Invocation {
  Settings settings;
  std::string file;  ///< The positional argument; empty if there is none.
  std::string command_line;
};

struct Command {
  std::string name;
  std::string description;
  std::string example;
  std::string file_name;  ///< What the help calls the positional argument; empty if it takes none.
  bool file_required = false;
  Options options;
  int (*run)(const Invocation&);
};

Command sweep_command();
Command verify_command();
Command laws_command();
Command devices_command();

inline constexpr Option json_option{"json", "", "Print one JSON object, in full precision"};
inline constexpr Option threads_option{"threads", "N", "Threads to use [all cores]"};
inline constexpr Option force_option{"force", "", "Replace the output file if it exists"};
inline constexpr Option quiet_option{"quiet", "", "Print no progress and no summary"};

inline unsigned threads_of(const Flags& flags) {
  return static_cast<unsigned>(flags.whole("threads", 1, 1024).value_or(0));
}

inline Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The settings that belong to `options`.
inline Settings only(const Settings& settings, const Options& options) {
  Settings kept;
  for (const Option& option : options) {
    if (const auto found = settings.find(option.name); found != settings.end()) kept.insert(*found);
  }
  return kept;
}

}  // namespace isoflop::cli
