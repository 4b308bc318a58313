#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace isoflop {

inline constexpr std::size_t huge_page = 2 << 20;

/// For fresh memory. Touching small pages for the first time would take longer than computing what goes in
/// them.
inline void prefer_huge_pages(void* start, std::size_t bytes) {
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
}

}  // namespace isoflop
