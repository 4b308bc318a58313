#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace isoflop {

/// How stored values compare with the double-precision reference.
struct Verdict {
  struct Worst {
    double error = 0;  ///< Relative.
    double share = 0;  ///< Of what the accuracy contract allows.
  };

  std::uint64_t checked = 0;  ///< Scenarios and landscape cells.
  std::uint64_t wrong = 0;    ///< Values.
  std::string first_wrong;    ///< Which, where, and what it should be.
  std::map<std::string, Worst> worst;

  [[nodiscard]] bool passed() const { return wrong == 0; }
  void merge(const Verdict& other);
};

struct VerifyOptions {
  bool all = false;  ///< Every value rather than a sample.
  unsigned threads = 0;
};

/// Checks a cube from the file alone.
Verdict verify(const std::filesystem::path& cube, const VerifyOptions& options = {});

}  // namespace isoflop
