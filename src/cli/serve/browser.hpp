#pragma once

#include <string>

namespace isoflop::cli {

/// Opens an address in the desktop's browser, if there is one. Every user of a machine can read a command
/// line, so the address goes in a private file, which lasts as long as this does.
class Browser {
 public:
  explicit Browser(const std::string& address);
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

 private:
  std::string file_;
};

}  // namespace isoflop::cli
