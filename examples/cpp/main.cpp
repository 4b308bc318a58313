#include <iostream>
#include <isoflop/plan.hpp>
#include <isoflop/sweep.hpp>

int main() {
  isoflop::Study study = isoflop::make_study({{"compute", "1e25"}, {"unique-tokens", "4T"}});
  std::cout << isoflop::plan(study).front().best.params << " parameters\n";
  study.goal = isoflop::Axis::parse("1e20:1e28:161");
  std::cout << isoflop::sweep(study, "study.h5").scenarios << " scenarios\n";
}
