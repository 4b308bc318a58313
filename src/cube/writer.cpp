#include "cube/writer.hpp"

#include <hdf5_hl.h>

#include "base/text.hpp"
#include "cube/chunk.hpp"
#include "cube/slice.hpp"
#include "solver/describe.hpp"

namespace isoflop {
namespace {

using hdf5::check;
using hdf5::Handle;

/// netCDF-4 wants attributes in creation order; without times, the same study gives the same bytes.
Handle creation_properties(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  check(H5Pset_attr_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  check(H5Pset_obj_track_times(properties, false));
  return properties;
}

Handle create_file(const std::filesystem::path& path) {
  const Handle creation = creation_properties(H5P_FILE_CREATE);
  check(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // No one else knows the temporary name, and some cluster file systems have no locks.
  check(H5Pset_file_locking(access, false, true));
  check(H5Pset_sieve_buf_size(access, 0));
  check(H5Pset_alignment(access, 1 << 18, 4096));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access));
}

/// One member of each extent: &Extent::length gives the shape.
hdf5::Shape shape_of(const std::vector<Extent>& extents, std::size_t Extent::* member) {
  hdf5::Shape shape;
  for (const Extent& extent : extents) shape.push_back(extent.*member);
  return shape;
}

hdf5::Selection select_tile(hid_t dataset, const std::vector<Extent>& extents) {
  return hdf5::select(dataset, shape_of(extents, &Extent::start), shape_of(extents, &Extent::count),
                      hdf5::Shape(extents.size(), 1));
}

/// A scalar must not be one: ncdump crashes on it.
bool is_scale(const Schema& schema, const Coordinate& coordinate) {
  return coordinate.dimension != Coordinate::scalar &&
         schema.dimensions[coordinate.dimension].name == coordinate.name;
}

Handle write_labels(hid_t file, const Coordinate& coordinate) {
  std::vector<const char*> letters;
  letters.reserve(coordinate.texts.size());
  for (const std::string& text : coordinate.texts) letters.push_back(text.c_str());
  const Handle text_type = hdf5::text_type();
  const hid_t type = coordinate.numbers ? H5T_NATIVE_DOUBLE : hid_t{text_type};
  const hdf5::Shape shape =
      coordinate.dimension == Coordinate::scalar ? hdf5::Shape{} : hdf5::Shape{coordinate.size()};
  Handle dataset(H5Dcreate2(file, coordinate.name.c_str(), type, hdf5::make_space(shape), H5P_DEFAULT,
                            creation_properties(H5P_DATASET_CREATE), H5P_DEFAULT));
  check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, hdf5::small_transfer(),
                 coordinate.numbers ? static_cast<const void*>(coordinate.numbers->data())
                                    : static_cast<const void*>(letters.data())));
  if (!coordinate.units.empty()) hdf5::write_attribute(dataset, "units", coordinate.units);
  hdf5::write_attribute(dataset, "long_name", coordinate.long_name);
  return dataset;
}

}  // namespace

template <class Work>
void CubeWriter::guarded(Work work) const {
  const hdf5::Lock lock;
  try {
    work();
  } catch (const hdf5::Error& error) {
    throw std::runtime_error(formatted("cannot write {}: {}", in_quotes(path_.string()), error.what()));
  }
}

CubeWriter::CubeWriter(const Layout& layout, const Pipeline& pipeline, const std::filesystem::path& path,
                       const SweepOptions& options)
    : layout_(layout), path_(path), compress_(options.compress), pending_(path, options.force) {
  guarded([&] {
    file_ = create_file(pending_.path());
    const Schema schema = schema_of(layout, pipeline.summary(), options.command);
    hdf5::write_attribute(file_, "format_version", H5T_NATIVE_INT, {}, &schema.format);
    for (const auto& [name, text] : schema.attributes) hdf5::write_attribute(file_, name.c_str(), text);
    write_coordinates(schema);
    for (const Variable& variable : layout.variables()) {
      datasets_.push_back(create(variable, pipeline.largest_tile(variable.is_landscape())));
      label(datasets_.back().handle, schema, *schema.variable(variable.name));
    }
  });
}

void CubeWriter::write_coordinates(const Schema& schema) {
  scales_.resize(schema.dimensions.size());
  for (const Coordinate& coordinate : schema.coordinates) {
    Handle dataset = write_labels(file_, coordinate);
    if (is_scale(schema, coordinate)) {
      check(H5DSset_scale(dataset, coordinate.name.c_str()));
      scales_[coordinate.dimension] = std::move(dataset);
      continue;
    }
    if (coordinate.dimension != Coordinate::scalar)
      check(H5DSattach_scale(dataset, scales_[coordinate.dimension], 0));
    dataset.close();
  }
}

CubeWriter::Dataset CubeWriter::create(const Variable& variable, const Tile& largest) const {
  const std::vector<Extent> extents = layout_.extents(variable, largest);
  const Handle properties = creation_properties(H5P_DATASET_CREATE);
  if (variable.field != Field::status) {
    constexpr float missing = std::numeric_limits<float>::quiet_NaN();
    check(H5Pset_fill_value(properties, H5T_NATIVE_FLOAT, &missing));
  }
  // Every value is written, so filling first would only write it twice.
  check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));

  Dataset dataset;
  // A tile's draws would be thousands of short runs of a contiguous dataset.
  if (!extents.empty() && (compress_ || variable.layer == Layer::draw)) {
    dataset.chunk = shape_of(extents, &Extent::count);
    check(H5Pset_chunk(properties, static_cast<int>(extents.size()), dataset.chunk.data()));
    if (compress_) {
      check(H5Pset_shuffle(properties));
      check(H5Pset_deflate(properties, deflate_level));
    }
  } else {
    check(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
  }
  dataset.handle = Handle(H5Dcreate2(file_, variable.name.c_str(), hdf5::native_type(variable.type),
                                     hdf5::make_space(shape_of(extents, &Extent::length)), H5P_DEFAULT,
                                     properties, H5P_DEFAULT));
  return dataset;
}

void CubeWriter::label(hid_t dataset, const Schema& schema, const DataVariable& variable) const {
  hdf5::write_attribute(dataset, "units", variable.units);
  hdf5::write_attribute(dataset, "long_name", variable.long_name);

  std::vector<std::string> coordinates;
  for (const Coordinate& coordinate : schema.coordinates) {
    if (!is_scale(schema, coordinate) && applies_to(coordinate, variable))
      coordinates.push_back(coordinate.name);
  }
  if (!coordinates.empty()) hdf5::write_attribute(dataset, "coordinates", join(coordinates, " "));
  if (!variable.flag_meanings.empty()) {
    const std::vector<std::int8_t> masks = variable.flag_masks();
    hdf5::write_attribute(dataset, "flag_masks", H5T_NATIVE_INT8, {masks.size()}, masks.data());
    hdf5::write_attribute(dataset, "flag_meanings", join(variable.flag_meanings, " "));
  }
  unsigned number = 0;
  for (const int dimension : variable.dimensions)
    check(H5DSattach_scale(dataset, scales_[dimension], number++));
}

void CubeWriter::write(const TileData& data, const Variable& variable, const Dataset& dataset) const {
  const std::vector<Extent> extents = layout_.extents(variable, data.tile);
  if (dataset.chunk.empty()) {
    guarded([&] {
      const hdf5::Selection selection = select_tile(dataset.handle, extents);
      check(H5Dwrite(dataset.handle, hdf5::native_type(variable.type), selection.in_memory, selection.in_file,
                     H5P_DEFAULT, data.of(variable)));
    });
    return;
  }
  std::size_t capacity = 1;
  for (const hsize_t count : dataset.chunk) capacity *= count;
  // Encoded outside the lock, so that threads compress side by side.
  const std::span<const std::byte> chunk = encode_chunk(
      {data.of(variable), variable.element_bytes(), variable.layers, data.size(), capacity / variable.layers},
      compress_);
  guarded([&] {
    check(H5Dwrite_chunk(dataset.handle, H5P_DEFAULT, 0, shape_of(extents, &Extent::start).data(),
                         chunk.size(), chunk.data()));
  });
}

void CubeWriter::write(const TileData& data) {
  for (std::size_t i = 0; i < datasets_.size(); ++i) {
    if (data.holds(layout_.variables()[i])) write(data, layout_.variables()[i], datasets_[i]);
  }
  constexpr std::uint64_t writeback_bytes = 16 << 20;
  const std::uint64_t bytes = layout_.bytes(data.tile);
  const std::uint64_t before = written_.fetch_add(bytes);
  if ((before + bytes) / writeback_bytes > before / writeback_bytes) pending_.start_writeback();
}

void CubeWriter::commit() {
  guarded([&] {
    for (Dataset& dataset : datasets_) dataset.handle.close();
    for (Handle& scale : scales_) scale.close();
    file_.close();
  });
  pending_.commit();
}

}  // namespace isoflop
