#include <fstream>

#include "base/text.hpp"
#include "base/threads.hpp"
#include "solver/backend.hpp"

namespace isoflop {
namespace {

/// Roughly how long one core would take.
double core_seconds(const Layout& layout) {
  const Study& study = layout.study();
  const double cells = study.landscape ? static_cast<double>(study.params.size()) : 0;
  return static_cast<double>(layout.scenarios()) *
         ((static_cast<double>(1 + study.draw_count()) * layout.solve_seconds()) +
          (cells * layout.cell_seconds()));
}

}  // namespace

const std::string& processor_name() {
  static const std::string name = [] {
    std::ifstream processors("/proc/cpuinfo");
    for (std::string line; std::getline(processors, line) && !line.empty();) {
      if (line.starts_with("model name")) return std::string(split(line, ':').back());
    }
    return std::string("CPU");
  }();
  return name;
}

std::string name_of(const Gpu& gpu) { return formatted("GPU {}: {}", gpu.ordinal, gpu.name); }

std::string problems_of(const std::vector<Gpu>& gpus) {
  std::vector<std::string> problems;
  problems.reserve(gpus.size());
  for (const Gpu& gpu : gpus) problems.push_back(formatted("for GPU {}, {}", gpu.ordinal, gpu.problem));
  return join(problems, "; ");
}

ChosenBackend choose_backend(const Layout& layout, const SweepOptions& options, Team::Place local) {
  const unsigned threads = thread_count(options.threads);
  const auto on_cpu = [&](std::string reason, std::vector<std::string> notes = {}) {
    return ChosenBackend{make_cpu_backend(layout, threads, options.simd), std::move(reason),
                         std::move(notes)};
  };
  if (options.backend == "cpu") return on_cpu("");
  if (options.backend == "reference") return {make_reference_backend(layout, threads), "", {}};
  if (options.backend == "cuda") {
    ChosenBackend chosen = make_cuda_backend(layout, options, local, false);
    if (chosen.backend) return chosen;
    throw std::runtime_error(say("<backend=cuda>: no usable GPU, as {}; use <backend=cpu>", chosen.reason));
  }
  if (options.backend != "auto") {
    reject("<backend>: {} is unknown; {}", in_quotes(options.backend),
           suggest(options.backend, {"auto", "cuda", "cpu", "reference"}));
  }

  // Each card takes some tenths of a second to start, in which one does a core's minute of work.
  const double work = core_seconds(layout);
  if (work / threads < 0.5) return on_cpu("the job is too short to be worth starting a GPU");
  const bool one_is_enough = work < 60 && options.devices.empty();
  ChosenBackend chosen = make_cuda_backend(layout, options, local, one_is_enough);
  if (!chosen.backend)
    return on_cpu(chosen.notes.empty() ? chosen.reason : "no GPU can be used", std::move(chosen.notes));
  chosen.reason = one_is_enough ? "the job is worth starting one GPU" : "the job is worth every GPU";
  return chosen;
}

}  // namespace isoflop
