#pragma once

// The HDF5 calls that cubes need, each wrapped once. Failures throw one-line errors.

#include <hdf5.h>

#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "isoflop/schema.hpp"

namespace isoflop::hdf5 {

/// Must be held for any call: most builds of HDF5 are not thread-safe. It also keeps HDF5 from printing.
class Lock {
 public:
  Lock();
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void throw_last_error();

template <class Result>
Result check(Result result) {
  if (result < 0) throw_last_error();
  return result;
}

/// Owns any HDF5 identifier.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)
  /// Closing is where a full disk may first show, so a writer closes by hand.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Whether a file starts as HDF5 does.
bool is_hdf5(const std::string& path);

using Shape = std::vector<hsize_t>;

/// A scalar space if the shape is empty.
Handle make_space(const Shape& shape);
Shape shape_of(hid_t dataset);
hid_t native_type(ValueType type);
/// For texts. By default HDF5 clears megabytes to convert them in, which takes longer than a small sweep.
Handle small_transfer();
/// Variable-length UTF-8.
Handle text_type();

struct Selection {
  Handle in_file;
  Handle in_memory;
};
Selection select(hid_t dataset, const Shape& start, const Shape& count, const Shape& step);

void write_attribute(hid_t object, const char* name, hid_t type, const Shape& shape, const void* values);
void write_attribute(hid_t object, const char* name, const std::string& text);
[[nodiscard]] bool has_attribute(hid_t object, const char* name);
/// The attribute must hold one value.
void read_attribute(hid_t object, const char* name, hid_t type, void* value);
std::string read_text_attribute(hid_t object, const char* name);
/// A dataset of strings.
std::vector<std::string> read_texts(hid_t dataset);
/// The names in a group, in the order in which they were made if it keeps that.
std::vector<std::string> names_in(hid_t group);

}  // namespace isoflop::hdf5
