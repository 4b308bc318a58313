#pragma once

#include <algorithm>
#include <numeric>

#include "base/blocks.hpp"
#include "cube/hdf5.hpp"

namespace isoflop {

using Indices = std::span<const std::uint32_t>;

/// Fetches any indices along each dimension, a box at a time.
template <class T>
class Gatherer {
 public:
  Gatherer(hid_t dataset, hid_t type, std::vector<std::size_t> strides)
      : dataset_(dataset), type_(type), strides_(std::move(strides)) {}

  void gather(std::vector<Indices> wanted, double* to) {
    hdf5::Shape start;
    hdf5::Shape count;
    hdf5::Shape step;
    std::size_t needed = 1;
    std::size_t boxed = 1;
    for (const Indices indices : wanted) {
      const auto [least, most] = std::ranges::minmax(indices);
      std::uint32_t spacing = 0;
      for (const std::uint32_t index : indices) spacing = spacing == 1 ? 1 : std::gcd(spacing, index - least);
      start.push_back(least);
      step.push_back(std::max(spacing, 1U));
      count.push_back(((most - least) / step.back()) + 1);
      needed *= indices.size();
      boxed *= count.back();
    }
    if (boxed <= (4 * needed) + 256) {
      read_box(start, count, step, boxed);
      copy_out(wanted, start, count, step, to);
      return;
    }
    // Halving the emptiest dimension parts the odd index out from those that are evenly spaced.
    std::size_t emptiest = 0;
    for (std::size_t i = 1; i < wanted.size(); ++i) {
      if (count[i] * wanted[emptiest].size() > count[emptiest] * wanted[i].size()) emptiest = i;
    }
    const Indices all = wanted[emptiest];
    wanted[emptiest] = all.first(all.size() / 2);
    gather(wanted, to);
    wanted[emptiest] = all.subspan(all.size() / 2);
    gather(wanted, to + (all.size() / 2 * strides_[emptiest]));
  }

 private:
  void read_box(const hdf5::Shape& start, const hdf5::Shape& count, const hdf5::Shape& step,
                std::size_t size) {
    box_.resize(size);
    const hdf5::Lock lock;
    const hdf5::Selection selection = hdf5::select(dataset_, start, count, step);
    hdf5::check(H5Dread(dataset_, type_, selection.in_memory, selection.in_file, H5P_DEFAULT, box_.data()));
  }

  void copy_out(const std::vector<Indices>& wanted, const hdf5::Shape& start, const hdf5::Shape& count,
                const hdf5::Shape& step, double* to) const {
    const std::size_t rank = wanted.size();
    std::vector<std::vector<std::size_t>> offsets(rank);
    std::vector<std::uint32_t> counts(rank);
    for (std::size_t i = rank, stride = 1; i-- > 0; stride *= count[i]) {
      for (const std::uint32_t index : wanted[i]) offsets[i].push_back((index - start[i]) / step[i] * stride);
      counts[i] = static_cast<std::uint32_t>(wanted[i].size());
    }
    if (rank == 0) *to = box_.front();
    std::vector<std::uint32_t> place(rank == 0 ? 0 : rank - 1);
    for (bool more = rank > 0; more; more = next_index(place, counts) >= 0) {
      const T* from = box_.data();
      double* row = to;  // NOLINT(misc-const-correctness): it is written through.
      for (std::size_t i = 0; i < place.size(); ++i) {
        from += offsets[i][place[i]];
        row += place[i] * strides_[i];
      }
      for (const std::size_t offset : offsets.back()) *row++ = from[offset];
    }
  }

  hid_t dataset_;
  hid_t type_;
  std::vector<std::size_t> strides_;
  std::vector<T> box_;
};

}  // namespace isoflop
