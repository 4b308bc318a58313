#pragma once

#include "cli/report.hpp"

namespace isoflop::cli {

/// A rule of thumb's answer, which knows nothing of caps or serving.
struct Rule {
  const char* name;
  Model model;
};

struct PlanReport {
  const Study& study;
  std::vector<Plan> plans;      ///< One per law.
  std::vector<Solution> sizes;  ///< One per listed size, for a short list under one law.
  std::vector<Rule> rules;      ///< For several laws.
  double rule_compute = 0;
};

void print_plan(const PlanReport& report);
Json plan_json(const PlanReport& report);

}  // namespace isoflop::cli
