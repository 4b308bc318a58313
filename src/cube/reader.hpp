#pragma once

#include <filesystem>
#include <optional>

#include "cube/hdf5.hpp"
#include "sweep/layout.hpp"

namespace isoflop {

/// An open cube. Any file that is not a whole cube of a known format is an InputError.
class CubeReader {
 public:
  explicit CubeReader(const std::filesystem::path& path);

  [[nodiscard]] const Layout& layout() const { return *layout_; }
  [[nodiscard]] std::string attribute(const char* name) const;
  /// Throws unless the coordinates are those that the study describes.
  void check_coordinates() const;

  /// Some layers of a tile of one variable, with a status as floats too. `stride` applies to each axis of the
  /// tile that has several values.
  [[nodiscard]] std::vector<float> read(const Variable& variable, const Tile& tile, std::size_t first_layer,
                                        std::size_t layers, std::size_t stride = 1) const;
  /// Reads every variable of a tile into `storage`.
  TileData read(const Tile& tile, std::vector<std::byte>& storage) const;

 private:
  void read(const Variable& variable, const std::vector<Extent>& extents, std::size_t stride, hid_t type,
            void* values) const;
  template <class Work>
  auto guarded(Work work) const;
  [[nodiscard]] hid_t dataset(const Variable& variable) const {
    return datasets_[static_cast<std::size_t>(&variable - layout_->variables().data())];
  }

  std::filesystem::path path_;
  hdf5::Handle file_;
  std::unique_ptr<Layout> layout_;
  std::vector<hdf5::Handle> datasets_;
};

}  // namespace isoflop
