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
  /// How many values a chunk of this variable holds in each layer; 0 if it is not chunked.
  [[nodiscard]] std::size_t chunk_size(const Variable& variable) const;
  /// Throws unless the coordinates are those that the study describes.
  void check_coordinates() const;

  /// Reads a tile of one variable, with the given layers of it, to `values`.
  void read(const Variable& variable, const Tile& tile, std::size_t first_layer, std::size_t layers,
            void* values) const;
  /// Reads every variable of a tile into `storage`.
  TileData read(const Tile& tile, std::vector<std::byte>& storage) const;

 private:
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
