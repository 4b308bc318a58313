#include <fstream>

#include "base/text.hpp"
#include "base/threads.hpp"
#include "sweep/backend.hpp"

namespace isoflop {
namespace {

/// Starting CUDA takes some tenths of a second, so shorter jobs stay on the CPU.
bool worth_a_gpu(const Layout& layout, unsigned threads) {
  constexpr double core_seconds_per_solve = 5e-8;
  constexpr double core_seconds_per_cell = 2e-10;
  constexpr double core_seconds_per_stored_cell = 2e-9;
  const Study& study = layout.study();
  const auto sizes = static_cast<double>(study.params.size());
  const auto solves = static_cast<double>(1 + study.draw_count());
  const double per_scenario = (solves * (core_seconds_per_solve + sizes * core_seconds_per_cell)) +
                              (study.landscape ? sizes * core_seconds_per_stored_cell : 0);
  return static_cast<double>(layout.scenarios()) * per_scenario / threads > 0.5;
}

}  // namespace

std::string processor_name() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line) && !line.empty();) {
    if (line.starts_with("model name")) return std::string(split(line, ':').back());
  }
  return "CPU";
}

ChosenBackend choose_backend(const Layout& layout, const SweepOptions& options, unsigned gpu) {
  const unsigned threads = thread_count(options.threads);
  const auto on_cpu = [&](std::string reason) {
    return ChosenBackend{make_cpu_backend(layout, threads, options.simd), std::move(reason)};
  };
  if (options.backend == "cpu") return on_cpu("");
  if (options.backend == "reference") return {make_reference_backend(layout, threads), ""};
  const bool automatic = options.backend == "auto";
  if (!automatic && options.backend != "cuda") {
    reject("--backend: {} is unknown; {}", in_quotes(options.backend),
           suggest(options.backend, {"auto", "cuda", "cpu", "reference"}));
  }
  if (automatic && !worth_a_gpu(layout, threads))
    return on_cpu("the job is too short to be worth starting a GPU");
  const Gpus gpus = find_gpus();
  if (!gpus.usable.empty())
    return {make_cuda_backend(layout, threads, gpu), automatic ? "the job is worth starting a GPU" : ""};
  if (automatic) return on_cpu(gpus.problem);
  throw std::runtime_error(
      fmt::format("--backend cuda: no usable GPU, as {}; use --backend cpu", gpus.problem));
}

}  // namespace isoflop
