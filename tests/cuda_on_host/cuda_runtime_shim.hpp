#pragma once

// Stands in for kernels/gpu/device/cuda_runtime_shim.hpp, so that the CUDA backend's own source runs
// on the host. It is stricter than a GPU where it can be: device memory starts as garbage and is out of
// reach outside kernels and copies, threads run backwards, and a download arrives only once waited for.

#include <sys/mman.h>
#include <thrust/system/cpp/execution_policy.h>

#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <stdexcept>
#include <vector>

#include "cuda_on_host/faults.hpp"
#include "isoflop/sweep.hpp"

namespace isoflop::kernels::gpu {

class FakeDevice {
 public:
  static FakeDevice& get() {
    static FakeDevice device;
    return device;
  }

  void* allocate(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    // The block ends at a page that is never readable, so an overrun is a crash.
    const std::size_t used = (bytes + 15) / 16 * 16;
    const std::size_t pages = (used + page - 1) / page * page;
    auto* start =
        static_cast<std::byte*>(mmap(nullptr, pages + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(start, pages, PROT_READ | PROT_WRITE);
    std::memset(start, 0xA5, pages);
    if (depth_ == 0) mprotect(start, pages, PROT_NONE);
    blocks_[start + pages - used] = {start, pages};
    return start + pages - used;
  }

  void release(void* memory) {
    const std::scoped_lock lock(mutex_);
    const std::span<std::byte> block = blocks_.extract(memory).mapped();
    munmap(block.data(), block.size() + page);
  }

  /// Device memory is within reach while one of these lives.
  class Access {
   public:
    Access() : lock_(get().mutex_) {
      if (get().depth_++ == 0) get().protect(PROT_READ | PROT_WRITE);
    }
    ~Access() {
      if (--get().depth_ == 0) get().protect(PROT_NONE);
    }
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;

   private:
    std::scoped_lock<std::recursive_mutex> lock_;
  };

 private:
  static constexpr std::size_t page = 1 << 16;

  void protect(int protection) const {
    for (const auto& [memory, block] : blocks_) mprotect(block.data(), block.size(), protection);
  }

  std::recursive_mutex mutex_;
  int depth_ = 0;
  std::map<void*, std::span<std::byte>> blocks_;
};

inline Gpus visible_gpus() { return {{{"the CUDA source on the host", 1 << 30, 2, 9, 0, 0}}, ""}; }
inline void use_device(int /*ordinal*/) {}
inline void* allocate_device(std::size_t bytes) { return FakeDevice::get().allocate(bytes); }
inline void free_device(void* memory) noexcept { FakeDevice::get().release(memory); }
inline void* allocate_pinned(std::size_t bytes) { return operator new(bytes); }
inline void free_pinned(void* memory) noexcept { operator delete(memory); }

class Stream {
 public:
  template <class Body>
  void launch(std::uint32_t count, const Body& body) const {
    static_assert(std::is_trivially_copyable_v<Body> && sizeof(Body) <= 4096,
                  "a kernel's arguments are copied, and limited to 4 KiB");
    if (count == 0 || count > 1U << 31)
      throw std::runtime_error("CUDA failed while launching a kernel: invalid configuration");
    if (launches_until_failure-- == 0)
      throw std::runtime_error("CUDA failed while launching a kernel: injected");
    const FakeDevice::Access access;
    for (std::uint32_t thread = count; thread-- > 0;) body(thread);
  }

  static void upload(void* device, const void* host, std::size_t bytes) {
    const FakeDevice::Access access;
    std::memcpy(device, host, bytes);
  }
  void download(void* host, const void* device, std::size_t bytes) const {
    downloads_.emplace_back([=] { upload(host, device, bytes); });
  }
  void wait() const {
    for (const auto& download : std::exchange(downloads_, {})) download();
  }

  /// The policy is a temporary, so device memory is within reach for just the call that it is passed to.
  struct Policy : thrust::cpp::execution_policy<Policy> {
    std::shared_ptr<FakeDevice::Access> access = std::make_shared<FakeDevice::Access>();
  };
  template <class Allocator>
  static Policy thrust_policy(Allocator& allocator) {
    allocator.deallocate(allocator.allocate(64), 64);
    return {};
  }

 private:
  mutable std::vector<std::function<void()>> downloads_;
};

inline const float* aligned_to_16(const float* pointer) {
  if (reinterpret_cast<std::uintptr_t>(pointer) % 16 != 0)
    throw std::runtime_error("CUDA failed while computing: misaligned address");
  return pointer;
}

}  // namespace isoflop::kernels::gpu
