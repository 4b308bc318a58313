#include "values.hpp"

#include <nanobind/ndarray.h>

#include <cmath>

#include "base/text.hpp"
#include "solver/layout.hpp"

namespace isoflop::python {
namespace {

template <class T>
nb::object copied(const std::vector<T>& values, std::vector<std::size_t> shape, ValueType type) {
  const auto copy = std::make_shared<std::vector<T>>(values);
  return to_python(Array{{}, std::move(shape), values.size(), {copy, copy->data()}, type});
}

nb::list to_list(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_python(text));
  return list;
}

nb::dict attributes_of(const std::string& units, const std::string& long_name) {
  nb::dict attributes;
  if (!units.empty()) attributes["units"] = to_python(units);
  attributes["long_name"] = to_python(long_name);
  return attributes;
}

nb::tuple coordinate_of(const Coordinate& coordinate, const Schema& schema) {
  const bool scalar = coordinate.dimension == Coordinate::scalar;
  nb::object labels;
  if (coordinate.numbers) {
    labels = copied(*coordinate.numbers, scalar ? std::vector<std::size_t>{} : std::vector{coordinate.size()},
                    ValueType::float64);
  } else {
    labels = scalar ? to_python(coordinate.texts.front()) : to_list(coordinate.texts);
  }
  return nb::make_tuple(scalar ? nb::list() : to_list({schema.dimensions[coordinate.dimension].name}), labels,
                        attributes_of(coordinate.units, coordinate.long_name));
}

}  // namespace

nb::object to_python(std::string_view text) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it.
  const nb::handle decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape");
  if (!decoded) throw nb::python_error();
  return nb::steal(decoded);
}

nb::object to_python(const Array& array) {
  auto share = std::make_unique<std::shared_ptr<void>>(array.data);
  const nb::capsule owner(share.release(),
                          [](void* shared) noexcept { delete static_cast<std::shared_ptr<void>*>(shared); });
  return with_values(array.type, array.data.get(), [&]<class T>(T* values) -> nb::object {
    return nb::ndarray<nb::numpy, T>(values, array.shape.size(), array.shape.data(), owner).cast();
  });
}

nb::dict to_python(const SweepResults& results) {
  const Schema& schema = results.schema;
  nb::dict variables;
  for (const DataVariable& variable : schema.variables) {
    nb::dict attributes = attributes_of(variable.units, variable.long_name);
    if (!variable.flag_meanings.empty()) {
      attributes["flag_masks"] =
          copied(variable.flag_masks(), {variable.flag_meanings.size()}, ValueType::int8);
      attributes["flag_meanings"] = to_python(join(variable.flag_meanings, " "));
    }
    const Array& array = results.variables.at(variable.name);
    variables[to_python(variable.name)] =
        nb::make_tuple(to_list(array.dimensions), to_python(array), attributes);
  }
  nb::dict coordinates;
  for (const Coordinate& coordinate : schema.coordinates)
    coordinates[to_python(coordinate.name)] = coordinate_of(coordinate, schema);
  nb::dict attributes;
  attributes["format_version"] = nb::module_::import_("numpy").attr("int32")(schema.format);
  for (const auto& [name, text] : schema.attributes) attributes[to_python(name)] = to_python(text);

  nb::dict dataset;
  dataset["data_vars"] = variables;
  dataset["coords"] = coordinates;
  dataset["attrs"] = attributes;
  return dataset;
}

nb::object from_json(const Json& json, NotFinite not_finite) {
  if (json.is_object()) {
    nb::dict members;
    for (const auto& [name, value] : json.get_ref<const Json::object_t&>())
      members[to_python(name)] = from_json(value, not_finite);
    return members;
  }
  if (json.is_array()) {
    nb::list items;
    for (const Json& item : json) items.append(from_json(item, not_finite));
    return items;
  }
  if (json.is_string()) return to_python(json.get_ref<const std::string&>());
  if (json.is_boolean()) return nb::bool_(json.get<bool>());
  if (json.is_number_integer()) return nb::int_(json.get<std::int64_t>());
  if (json.is_null() || (not_finite == NotFinite::none && !std::isfinite(json.get<double>())))
    return nb::none();
  return nb::float_(json.get<double>());
}

}  // namespace isoflop::python
