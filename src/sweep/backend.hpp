#pragma once

#include <memory>
#include <string>

#include "isoflop/sweep.hpp"
#include "sweep/layout.hpp"

namespace isoflop {

/// Computes tiles for one thread. Several work at once, which is what overlaps computing, copying and
/// writing.
class Worker {
 public:
  virtual ~Worker() = default;
  /// The values are in host memory, and stay until the next call.
  virtual TileData compute(const Tile& tile) = 0;

  double solving_seconds = 0;
  double selecting_seconds = 0;
};

/// The most work that should go into one tile.
struct Appetite {
  unsigned workers;
  std::uint64_t bytes;
  std::uint64_t solves;  ///< Scenarios times draws.
  std::uint64_t cells;   ///< Solves times sizes.
};

class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string device() const = 0;
  [[nodiscard]] virtual Appetite appetite() const = 0;
  /// Makes `law` the one that workers made from now on compute.
  virtual void load(std::size_t law) = 0;
  /// A worker for tiles no larger than `largest`.
  [[nodiscard]] virtual std::unique_ptr<Worker> make_worker(const Tile& largest) const = 0;
};

std::unique_ptr<Backend> make_reference_backend(const Layout& layout, unsigned threads);
std::unique_ptr<Backend> make_cpu_backend(const Layout& layout, unsigned threads, const std::string& simd);
/// Takes usable GPU number `gpu`, modulo how many there are. There must be one.
std::unique_ptr<Backend> make_cuda_backend(const Layout& layout, unsigned threads, unsigned gpu);

struct ChosenBackend {
  std::unique_ptr<Backend> backend;
  std::string reason;
};
ChosenBackend choose_backend(const Layout& layout, const SweepOptions& options, unsigned gpu);

std::string processor_name();

}  // namespace isoflop
