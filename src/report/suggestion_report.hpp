#pragma once

#include "base/json.hpp"
#include "isoflop/economics.hpp"
#include "isoflop/suggest.hpp"
#include "report/document.hpp"

namespace isoflop {

struct SuggestionReport {
  Suggestion suggestion;
  SuggestOptions options;
  double compute;
  Economics economics;

  [[nodiscard]] Json json() const;
  [[nodiscard]] Document document() const;
};

}  // namespace isoflop
