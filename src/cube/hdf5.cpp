#include "cube/hdf5.hpp"

#include <array>
#include <cerrno>
#include <system_error>

#include "base/text.hpp"

namespace isoflop::hdf5 {
namespace {

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

}  // namespace

Lock::Lock() : lock_(library_mutex()) {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  errno = 0;
}

Lock::~Lock() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

void throw_last_error() {
  if (const int code = errno; code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO)
    throw Error(std::generic_category().message(code));
  std::string innermost = "HDF5 failed";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr)
      *static_cast<std::string*>(text) = split(error->desc, '\n').front();
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &innermost);
  throw Error(innermost);
}

Handle::~Handle() {
  if (id_ == H5I_INVALID_HID) return;
  const Lock lock;
  H5Idec_ref(id_);
}

Handle make_space(const Shape& shape) {
  return Handle(shape.empty() ? H5Screate(H5S_SCALAR)
                              : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

Shape shape_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  Shape shape(static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space))));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return shape;
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Selection select(hid_t dataset, const Shape& start, const Shape& count, hsize_t stride) {
  Selection selection{Handle(H5Dget_space(dataset)), make_space(count)};
  if (!count.empty())
    check(H5Sselect_hyperslab(selection.in_file, H5S_SELECT_SET, start.data(),
                              Shape(count.size(), stride).data(), count.data(), nullptr));
  return selection;
}

void write_attribute(hid_t object, const char* name, hid_t type, const Shape& shape, const void* values) {
  Handle attribute(H5Acreate2(object, name, type, make_space(shape), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, values));
  attribute.close();
}

void write_attribute(hid_t object, const char* name, const std::string& text) {
  const char* letters = text.c_str();
  write_attribute(object, name, text_type(), {}, static_cast<const void*>(&letters));
}

void read_attribute(hid_t object, const char* name, hid_t type, void* value) {
  if (check(H5Aexists(object, name)) == 0) throw Error(fmt::format("it has no {} attribute", name));
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
    throw Error(fmt::format("its {} attribute is not one value", name));
  check(H5Aread(attribute, type, value));
}

std::string read_text_attribute(hid_t object, const char* name) {
  char* letters = nullptr;
  read_attribute(object, name, text_type(), static_cast<void*>(&letters));
  const std::unique_ptr<char, herr_t (*)(void*)> owner(letters, H5free_memory);
  return letters == nullptr ? "" : letters;
}

}  // namespace isoflop::hdf5
