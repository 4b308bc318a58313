#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "cuda_runtime_shim.hpp"
#include "formulas/number.hpp"

namespace isoflop::kernels::gpu {

/// A pointer into device memory. Only a DeviceArray makes one, so a kernel cannot be handed a host pointer.
template <class T>
class DevicePointer {
 public:
  DevicePointer() = default;
  [[nodiscard]] ISOFLOP_FN T* get() const { return pointer_; }
  ISOFLOP_FN T& operator[](std::size_t index) const { return pointer_[index]; }

 private:
  template <class>
  friend class DeviceArray;
  explicit DevicePointer(T* pointer) : pointer_(pointer) {}

  T* pointer_ = nullptr;
};

template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  explicit DeviceArray(std::size_t size) : memory_(size == 0 ? nullptr : allocate_device(size * sizeof(T))) {}

  [[nodiscard]] DevicePointer<T> pointer() const { return DevicePointer<T>(get()); }
  [[nodiscard]] T* get() const { return static_cast<T*>(memory_.get()); }

 private:
  struct Free {
    void operator()(void* memory) const { free_device(memory); }
  };
  std::unique_ptr<void, Free> memory_;
};

/// Host memory that the GPU can copy to while it computes.
class PinnedBytes {
 public:
  explicit PinnedBytes(std::size_t size) : memory_(allocate_pinned(size), free_pinned) {}
  [[nodiscard]] std::byte* get() const { return static_cast<std::byte*>(memory_.get()); }

 private:
  std::unique_ptr<void, void (*)(void*)> memory_;
};

/// Thrust's scratch memory, kept between calls because cudaMalloc and cudaFree stall every stream.
/// It serves one stream, whose order makes it safe to reuse a block that a queued kernel still reads.
class ScratchAllocator {
 public:
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    const auto size = static_cast<std::size_t>(std::max<std::ptrdiff_t>(bytes, 1));
    auto block = std::find_if(blocks_.begin(), blocks_.end(),
                              [&](const Block& b) { return !b.in_use && b.size >= size; });
    if (block == blocks_.end()) block = blocks_.insert(block, Block{DeviceArray<char>(size), size, false});
    block->in_use = true;
    return block->memory.get();
  }

  void deallocate(const char* memory, std::size_t /*bytes*/) {
    for (Block& block : blocks_) block.in_use = block.in_use && block.memory.get() != memory;
  }

 private:
  struct Block {
    DeviceArray<char> memory;
    std::size_t size;
    bool in_use;
  };
  std::vector<Block> blocks_;
};

}  // namespace isoflop::kernels::gpu
