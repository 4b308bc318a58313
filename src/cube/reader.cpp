#include "cube/reader.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <system_error>

#include "base/text.hpp"
#include "base/trial_run.hpp"
#include "cube/gatherer.hpp"
#include "cube/read_schema.hpp"
#include "model/study_json.hpp"
#include "solver/layout.hpp"

namespace isoflop {
namespace {

using hdf5::check;
using hdf5::Handle;

Handle open_file(const std::filesystem::path& path) {
  if (access(path.c_str(), R_OK) != 0)
    reject("cannot read {}: {}", in_quotes(path.string()), std::generic_category().message(errno));
  if (!std::filesystem::is_regular_file(path)) throw hdf5::Error("it is not a regular file");
  const Handle properties(H5Pcreate(H5P_FILE_ACCESS));
  // HDF5 shares a file that this process has open through the same driver, and then insists on the same
  // settings. With nothing to log, this one is the default driver under another name.
  check(H5Pset_fapl_log(properties, nullptr, 0, 0));
  // Cubes are never changed in place, so they need no lock.
  check(H5Pset_file_locking(properties, false, true));
  // A slice may want one value from each page of a chunk.
  check(H5Pset_sieve_buf_size(properties, 1024));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, properties));
}

}  // namespace

template <class Work>
auto CubeReader::guarded(Work work) const try {
  return work();
} catch (const hdf5::Error& error) {
  reject("{} is not a whole isoflop cube ({}); give a file that <@sweep> wrote", in_quotes(path_.string()),
         error.what());
}

CubeReader::CubeReader(const std::filesystem::path& path) : path_(path) {
  guarded([&] {
    const hdf5::Lock lock;
    // HDF5's heaps and chunk indices have no checksums, and it can spin or crash on a damaged one.
    if (!survives_a_trial_run(2, [&] { read_schema(open_file(path), false); }))
      throw hdf5::Error("it is damaged");
    file_ = open_file(path);
    int version = 0;
    hdf5::read_attribute(file_, "format_version", H5T_NATIVE_INT, &version);
    if (version > newest_format) {
      reject("{} has format_version {}, but this isoflop reads up to {}; upgrade isoflop",
             in_quotes(path.string()), version, newest_format);
    }
    schema_ = read_schema(file_, true);
    if (!schema_.attributes.contains("study")) throw hdf5::Error("it has no study attribute");
    study_ = blame(in_quotes(path.string()) + " has a damaged study attribute",
                   [&] { return study_from_json(schema_.attributes["study"]); });
    if (schema_.variables.empty()) throw hdf5::Error("it has no variables");
    for (const DataVariable& variable : schema_.variables) datasets_.push_back(open(variable));
  });
  for (int dimension = 0; dimension < std::ssize(schema_.dimensions); ++dimension) {
    if (schema_.labels_of(dimension) != nullptr) continue;
    // Numbering it is all that is safe: the study's labels may have been in another order.
    const Dimension& bare = schema_.dimensions[dimension];
    auto numbers = std::make_shared<std::vector<double>>(bare.length);
    std::iota(numbers->begin(), numbers->end(), 0);
    schema_.coordinates.push_back(
        {bare.name + "_index", "1", "position along " + bare.name, dimension, std::move(numbers), {}});
  }
}

CubeReader::Dataset CubeReader::open(const DataVariable& variable) const {
  Dataset dataset{Handle(H5Dopen2(file_, variable.name.c_str(), H5P_DEFAULT))};
  dataset.contiguous = Contiguous::of(file_, dataset.handle, variable.type);
  for (const auto& [name, value] : {std::pair{"_FillValue", &dataset.missing},
                                    {"scale_factor", &dataset.scale},
                                    {"add_offset", &dataset.offset}}) {
    if (hdf5::has_attribute(dataset.handle, name))
      hdf5::read_attribute(dataset.handle, name, H5T_NATIVE_DOUBLE, value);
  }
  return dataset;
}

Values CubeReader::read(const DataVariable& variable, const Selection& selection) const {
  const Dataset& dataset = datasets_[static_cast<std::size_t>(&variable - schema_.variables.data())];
  Values result = blank_values(variable, selection);
  guarded([&] {
    if (dataset.contiguous) {
      dataset.contiguous->read(Positions(schema_, variable, selection), result.values);
      return;
    }
    std::vector<Indices> wanted;
    std::vector<std::size_t> strides;
    for (const int dimension : variable.dimensions) {
      wanted.emplace_back(selection[dimension]);
      strides.push_back(result.strides[dimension]);
    }
    with_values(variable.type, nullptr, [&]<class T>(T* /*type*/) {
      Gatherer<T>(dataset.handle, hdf5::native_type(variable.type), strides)
          .gather(wanted, result.values.data());
    });
  });
  if (!std::isnan(dataset.missing) || dataset.scale != 1 || dataset.offset != 0) {
    for (double& value : result.values)
      value = value == dataset.missing ? not_a_number : (value * dataset.scale) + dataset.offset;
  }
  return result;
}

}  // namespace isoflop
