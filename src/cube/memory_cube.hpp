#pragma once

#include "cube/positions.hpp"
#include "solver/layout.hpp"

namespace isoflop {

/// A study, swept to memory.
class MemoryCube : public Cube {
 public:
  MemoryCube(Study study, const SweepOptions& options)
      : study_(std::move(study)), results_(sweep_in_memory(study_, options)) {}

  [[nodiscard]] const Schema& schema() const override { return results_.schema; }
  [[nodiscard]] const Study& study() const override { return study_; }

  [[nodiscard]] Values read(const DataVariable& variable, const Selection& selection) const override {
    Values result = blank_values(variable, selection);
    std::vector<std::uint64_t> positions(result.values.size());
    Positions(schema(), variable, selection).fill(0, positions);
    with_values(variable.type, results_.variables.at(variable.name).data.get(), [&](const auto* stored) {
      for (std::size_t i = 0; i < positions.size(); ++i) result.values[i] = stored[positions[i]];
    });
    return result;
  }

 private:
  Study study_;
  SweepResults results_;
};

}  // namespace isoflop
