#include "cube/read_schema.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "isoflop/axis.hpp"
#include "model/axes.hpp"
#include "model/fields.hpp"

namespace isoflop {
namespace {

using hdf5::check;
using hdf5::Handle;

struct Dataset {
  std::string name;
  Handle handle;
  hdf5::Shape shape;
  H5T_class_t kind;
  bool is_scale;
  std::vector<std::string> dimensions;  ///< Fewer than its rank if some have no name.

  [[nodiscard]] std::string text(const char* attribute) const {
    return hdf5::has_attribute(handle, attribute) ? hdf5::read_text_attribute(handle, attribute) : "";
  }
  /// netCDF writes an empty dataset for a dimension that has no labels.
  [[nodiscard]] bool is_placeholder() const {
    return is_scale && text("NAME").starts_with("This is a netCDF dimension");
  }
  [[nodiscard]] bool is_numeric() const { return kind == H5T_FLOAT || kind == H5T_INTEGER; }
};

/// Where an object is in its file, which tells it from every other.
haddr_t address_of(hid_t object) {
  hobj_ref_t reference = 0;
  check(H5Rcreate(&reference, object, ".", H5R_OBJECT, -1));
  return reference;
}

std::vector<Dataset> datasets_in(hid_t file) {
  std::vector<Dataset> datasets;
  std::map<haddr_t, std::string> scales;
  for (const std::string& name : hdf5::names_in(Handle(H5Gopen2(file, "/", H5P_DEFAULT)))) {
    Handle handle(H5Oopen(file, name.c_str(), H5P_DEFAULT));
    if (H5Iget_type(handle) != H5I_DATASET) continue;
    const hdf5::Shape shape = hdf5::shape_of(handle);
    const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(handle)));
    const bool is_scale = shape.size() == 1 && check(H5DSis_scale(handle)) > 0;
    if (is_scale) scales[address_of(handle)] = name;
    datasets.push_back({name, std::move(handle), shape, kind, is_scale, {}});
  }
  for (Dataset& dataset : datasets) {
    if (dataset.is_scale) dataset.dimensions = {dataset.name};
    if (dataset.is_scale || !hdf5::has_attribute(dataset.handle, "DIMENSION_LIST")) continue;
    const Handle list(H5Aopen(dataset.handle, "DIMENSION_LIST", H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(list))) != std::ssize(dataset.shape)) continue;
    std::vector<hvl_t> attached(dataset.shape.size());
    check(H5Aread(list, Handle(H5Tvlen_create(H5T_STD_REF_OBJ)), attached.data()));
    for (const hvl_t& references : attached) {
      const auto scale =
          references.len == 0 ? scales.end() : scales.find(*static_cast<const hobj_ref_t*>(references.p));
      if (scale != scales.end()) dataset.dimensions.push_back(scale->second);
      H5free_memory(references.p);
    }
  }
  return datasets;
}

std::size_t rank_of(const std::string& name) {
  return static_cast<std::size_t>(std::ranges::find(all_axes(), name, &AxisInfo::name) - all_axes().begin());
}

class SchemaReader {
 public:
  SchemaReader(hid_t file, bool with_numbers) : datasets_(datasets_in(file)), with_numbers_(with_numbers) {
    for (const Dataset& dataset : datasets_) {
      const std::string listed = dataset.text("coordinates");
      for (const std::string_view name : split(listed, ' ')) other_coordinates_.emplace(name);
    }
    // xarray lists here those that a selection has made scalar.
    if (hdf5::has_attribute(file, "coordinates")) {
      const std::string listed = hdf5::read_text_attribute(file, "coordinates");
      for (const std::string_view name : split(listed, ' ')) other_coordinates_.emplace(name);
    }
    for (const char* name : {"version", "command", "backend", "device", "study"}) {
      if (hdf5::has_attribute(file, name)) schema_.attributes[name] = hdf5::read_text_attribute(file, name);
    }
  }

  Schema read() && {
    find_dimensions();
    for (const Dataset& dataset : datasets_) {
      if (dataset.is_placeholder()) continue;
      const bool ours = rank_of(dataset.name) < all_axes().size() || meaning_of(dataset.name);
      if (dataset.dimensions.size() != dataset.shape.size() ||
          !(dataset.is_numeric() || dataset.kind == H5T_STRING)) {
        if (ours)
          throw hdf5::Error(formatted("{} has no named dimensions, or holds no numbers", dataset.name));
      } else if (is_coordinate(dataset)) {
        add_coordinate(dataset);
      } else if (dataset.is_numeric()) {
        add_variable(dataset);
      }
    }
    std::ranges::stable_sort(schema_.coordinates, {},
                             [](const Coordinate& one) { return rank_of(one.name); });
    return std::move(schema_);
  }

 private:
  [[nodiscard]] bool is_coordinate(const Dataset& dataset) const {
    return !meaning_of(dataset.name) &&
           (dataset.is_scale || rank_of(dataset.name) < all_axes().size() ||
            (other_coordinates_.contains(dataset.name) && dataset.shape.size() < 2));
  }

  void find_dimensions() {
    std::map<std::string, std::size_t> ranks;
    for (const Dataset& dataset : datasets_) {
      for (std::size_t i = 0; dataset.dimensions.size() == dataset.shape.size() && i < dataset.shape.size();
           ++i) {
        if (dataset.is_placeholder()) continue;
        const std::string& name = dataset.dimensions[i];
        const auto [entry, is_new] = ranks.try_emplace(name, rank_of(name));
        if (is_coordinate(dataset)) entry->second = std::min(entry->second, rank_of(dataset.name));
        if (is_new) schema_.dimensions.push_back({name, dataset.shape[i]});
        if (std::ranges::find(schema_.dimensions, name, &Dimension::name)->length != dataset.shape[i])
          throw hdf5::Error(formatted("{} has another length along {} than the rest", dataset.name, name));
        if (dataset.shape[i] == 0 || dataset.shape[i] > 4 * Axis::most_values)
          throw hdf5::Error(formatted("its {} axis has {} labels", name, dataset.shape[i]));
      }
    }
    // Dimensions that a sweep does not make come first.
    std::ranges::stable_sort(schema_.dimensions, {}, [&](const Dimension& one) {
      return (ranks[one.name] + 1) % (all_axes().size() + 1);
    });
  }

  [[nodiscard]] std::vector<int> dimensions_of(const Dataset& dataset) const {
    std::vector<int> numbers;
    for (const std::string& name : dataset.dimensions) {
      const auto number = static_cast<int>(std::ranges::find(schema_.dimensions, name, &Dimension::name) -
                                           schema_.dimensions.begin());
      if (std::ranges::count(numbers, number) > 0)
        throw hdf5::Error(formatted("{} has the dimension {} twice", dataset.name, name));
      numbers.push_back(number);
    }
    return numbers;
  }

  void add_coordinate(const Dataset& dataset) {
    if (dataset.shape.size() > 1)
      throw hdf5::Error(formatted("its {} labels vary along several dimensions", dataset.name));
    const bool is_text = dataset.kind == H5T_STRING;
    if (rank_of(dataset.name) < all_axes().size() && is_text != (dataset.name == "law"))
      throw hdf5::Error(formatted("its {} labels are {}", dataset.name, is_text ? "text" : "numbers"));
    Coordinate coordinate{dataset.name,
                          dataset.text("units"),
                          dataset.text("long_name"),
                          dataset.shape.empty() ? Coordinate::scalar : dimensions_of(dataset).front(),
                          nullptr,
                          {}};
    if (is_text) {
      coordinate.texts = hdf5::read_texts(dataset.handle);
    } else if (with_numbers_) {
      auto numbers = std::make_shared<std::vector<double>>(dataset.shape.empty() ? 1 : dataset.shape[0]);
      check(H5Dread(dataset.handle, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers->data()));
      coordinate.numbers = std::move(numbers);
    }
    schema_.coordinates.push_back(std::move(coordinate));
  }

  void add_variable(const Dataset& dataset) {
    const Handle stored(H5Dget_type(dataset.handle));
    const std::size_t bytes = H5Tget_size(stored);
    ValueType type = dataset.kind == H5T_FLOAT && bytes <= 4 ? ValueType::float32 : ValueType::float64;
    if (dataset.kind == H5T_INTEGER && bytes == 1 && H5Tget_sign(stored) == H5T_SGN_2) type = ValueType::int8;
    if (hdf5::has_attribute(dataset.handle, "scale_factor") ||
        hdf5::has_attribute(dataset.handle, "add_offset"))
      type = ValueType::float64;
    // This walks a chunked dataset's index, which may be damaged too.
    if (!with_numbers_) H5Dget_storage_size(dataset.handle);
    schema_.variables.push_back(
        {dataset.name, dataset.text("units"), dataset.text("long_name"), dimensions_of(dataset), type});
  }

  std::vector<Dataset> datasets_;
  bool with_numbers_;
  std::set<std::string, std::less<>> other_coordinates_;
  Schema schema_;
};

}  // namespace

Schema read_schema(hid_t file, bool with_numbers) { return SchemaReader(file, with_numbers).read(); }

}  // namespace isoflop
