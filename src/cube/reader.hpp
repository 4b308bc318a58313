#pragma once

#include <filesystem>

#include "cube/contiguous.hpp"

namespace isoflop {

/// An open cube. Any file that is not a cube of a known format is an InputError.
class CubeReader : public Cube {
 public:
  explicit CubeReader(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const Schema& schema() const override { return schema_; }
  [[nodiscard]] const Study& study() const override { return study_; }
  [[nodiscard]] Values read(const DataVariable& variable, const Selection& selection) const override;

 private:
  struct Dataset {
    hdf5::Handle handle;
    std::optional<Contiguous> contiguous{};
    double missing = not_a_number;
    double scale = 1;
    double offset = 0;
  };

  template <class Work>
  auto guarded(Work work) const;
  [[nodiscard]] Dataset open(const DataVariable& variable) const;

  std::filesystem::path path_;
  hdf5::Handle file_;
  Schema schema_;
  Study study_;
  std::vector<Dataset> datasets_;
};

}  // namespace isoflop
