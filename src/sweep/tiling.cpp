#include "sweep/tiling.hpp"

#include <algorithm>

namespace isoflop {

std::uint64_t volume(const Box& box) {
  std::uint64_t product = 1;
  for (const std::uint32_t count : box.count) product *= count;
  return product;
}

Index index_in(const Box& box, std::uint64_t position) {
  Index index{};
  for (int axis = Box::axes - 1; axis >= 0; --axis) {
    index[axis] = box.start[axis] + static_cast<std::uint32_t>(position % box.count[axis]);
    position /= box.count[axis];
  }
  return index;
}

std::uint64_t position_in(const Box& box, const Index& index) {
  std::uint64_t position = 0;
  for (int axis = 0; axis < Box::axes; ++axis)
    position = (position * box.count[axis]) + (index[axis] - box.start[axis]);
  return position;
}

Box box_at(const Index& index) {
  Box box{};
  std::ranges::copy(index, box.start);
  std::ranges::fill(box.count, 1);
  return box;
}

Tiling::Tiling(const Box& whole, std::uint64_t capacity) : whole_(whole) {
  for (int axis = Box::axes - 1; axis >= 0; --axis) {
    const std::uint32_t length = whole.count[axis];
    auto extent = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(capacity, 1, length));
    // A chunked file pads the last tile to a whole one, so keep that under 2%.
    while ((extent - (length % extent)) % extent > length / 50) --extent;
    extent_[axis] = extent;
    tiles_.count[axis] = (length + extent - 1) / extent;
    capacity = extent == length ? capacity / length : 1;
  }
}

Box Tiling::operator[](std::uint64_t number) const {
  const Index tile = index_in(tiles_, number);
  Box box{};
  for (int axis = 0; axis < Box::axes; ++axis) {
    const std::uint32_t offset = tile[axis] * extent_[axis];
    box.start[axis] = whole_.start[axis] + offset;
    box.count[axis] = std::min(extent_[axis], whole_.count[axis] - offset);
  }
  return box;
}

}  // namespace isoflop
