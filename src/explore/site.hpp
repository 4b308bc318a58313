#pragma once

#include <functional>

#include "base/json.hpp"
#include "isoflop/study.hpp"

namespace isoflop::explore {

/// A page, and the answers to what it asks.
struct Site {
  std::string page;
  /// May be called from several threads. Null if there is no such question; InputError if it is at fault.
  std::function<Json(std::string_view question, const Settings& query)> answer;
};

}  // namespace isoflop::explore
