#pragma once

#include <stdexcept>

namespace isoflop {

/// The caller's input is at fault. The message is one line that names the cause and the remedy.
/// Every other failure is a plain std::runtime_error.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace isoflop
