#include "cube/hdf5.hpp"

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/text.hpp"

namespace isoflop::hdf5 {
namespace {

// Not a std::recursive_mutex, which knows its owner by a number that changes across fork().
std::mutex library_mutex;
thread_local int locks_held = 0;

/// Strings of fixed or of variable length: netCDF writes both.
template <class Read>
std::vector<std::string> read_texts(hid_t type, hid_t space, Read read) {
  constexpr std::size_t most_bytes = 1 << 30;
  const auto count = static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(space)));
  const std::size_t size = H5Tget_size(type);
  if (H5Tget_class(type) != H5T_STRING || count > most_bytes / std::max<std::size_t>(size, 64))
    throw Error("it has something else where text should be");
  std::vector<std::string> texts;
  if (count == 0) return texts;
  if (check(H5Tis_variable_str(type)) > 0) {
    std::vector<char*> pointers(count);
    check(read(static_cast<void*>(pointers.data())));
    for (char* letters : pointers) {
      texts.emplace_back(letters == nullptr ? "" : letters);
      H5free_memory(letters);
    }
    return texts;
  }
  std::string letters(count * size, '\0');
  check(read(letters.data()));
  for (std::size_t at = 0; at < letters.size(); at += size)
    texts.emplace_back(letters.substr(at, size).c_str());
  return texts;
}

}  // namespace

Lock::Lock() {
  if (locks_held++ == 0) library_mutex.lock();
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  errno = 0;
}

Lock::~Lock() {
  H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
  if (--locks_held == 0) library_mutex.unlock();
}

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

bool is_hdf5(const std::string& path) {
  const Lock lock;
  std::error_code unreadable;
  return std::filesystem::is_regular_file(path, unreadable) && H5Fis_hdf5(path.c_str()) > 0;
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

hid_t native_type(ValueType type) {
  if (type == ValueType::int8) return H5T_NATIVE_INT8;
  return type == ValueType::float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

Handle small_transfer() {
  Handle transfer(H5Pcreate(H5P_DATASET_XFER));
  check(H5Pset_buffer(transfer, 4096, nullptr, nullptr));
  return transfer;
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Selection select(hid_t dataset, const Shape& start, const Shape& count, const Shape& step) {
  Selection selection{Handle(H5Dget_space(dataset)), make_space(count)};
  if (!count.empty())
    check(H5Sselect_hyperslab(selection.in_file, H5S_SELECT_SET, start.data(), step.data(), count.data(),
                              nullptr));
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

bool has_attribute(hid_t object, const char* name) { return check(H5Aexists(object, name)) > 0; }

void read_attribute(hid_t object, const char* name, hid_t type, void* value) {
  if (!has_attribute(object, name)) throw Error(formatted("it has no {} attribute", name));
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
    throw Error(formatted("its {} attribute is not one value", name));
  check(H5Aread(attribute, type, value));
}

std::string read_text_attribute(hid_t object, const char* name) {
  if (!has_attribute(object, name)) throw Error(formatted("it has no {} attribute", name));
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  const auto texts = read_texts(type, Handle(H5Aget_space(attribute)),
                                [&](void* to) { return H5Aread(attribute, type, to); });
  return texts.empty() ? "" : texts.front();
}

std::vector<std::string> read_texts(hid_t dataset) {
  const Handle type(H5Dget_type(dataset));
  const Handle transfer = small_transfer();
  return read_texts(type, Handle(H5Dget_space(dataset)),
                    [&](void* to) { return H5Dread(dataset, type, H5S_ALL, H5S_ALL, transfer, to); });
}

std::vector<std::string> names_in(hid_t group) {
  unsigned order = 0;
  check(H5Pget_link_creation_order(Handle(H5Gget_create_plist(group)), &order));
  std::vector<std::string> names;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* found) {
    if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(found)->emplace_back(name);
    return herr_t{0};
  };
  check(
      H5Literate(group, order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
  return names;
}

}  // namespace isoflop::hdf5
