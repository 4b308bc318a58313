#include "commands/shared_options.hpp"

#include <algorithm>

#include "base/call.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "cube/slice.hpp"
#include "model/make_study.hpp"

namespace isoflop {

unsigned threads_of(const Request& request) {
  return static_cast<unsigned>(request.whole("threads", 1, 1024).value_or(0));
}

const Options& backend_options() {
  constexpr auto for_all = Option::Several::for_all_rows;
  static const Options options{
      {"backend", "NAME", "auto, cuda, cpu or reference [auto]", "Options", for_all},
      {"devices", "NUMBERS", "The GPUs to use, as <@devices> numbers them [every visible one]", "Options",
       for_all},
      {"simd", "NAME", "The CPU's instruction set, as <@devices> lists them [the widest]", "Options",
       for_all},
      {"tile-size", "N", "Scenarios or cells computed at a time [to suit the backend]", "Options", for_all},
      threads_option};
  return options;
}

SweepOptions backend_of(const Request& request) {
  SweepOptions options;
  options.backend = request.choice("backend", {"auto", "cuda", "cpu", "reference"});
  options.simd = lowercase(request.text("simd").value_or(""));
  for (const std::string& device : request.list("devices"))
    options.devices.push_back(
        blame(option("devices"), [&] { return static_cast<int>(parse_whole_number(device, 0, 1023)); }));
  options.threads = threads_of(request);
  options.tile_size = request.whole("tile-size", 1, 1 << 24).value_or(0);
  require_effect(request, "simd", options.backend == "auto" || options.backend == "cpu", "<backend=cpu>");
  require_effect(request, "devices", options.backend == "auto" || options.backend == "cuda",
                 "<backend=cuda>");
  return options;
}

const Options& model_options() {
  static const Options options =
      Options{
          {"params", "SIZE", "The model's parameters", groups::model},
          {"tokens", "TOKENS",
           "The tokens that it is trained on [those for which its size is compute-optimal]", groups::model}} +
      only(scenario_options(), {"law", "constant", "choose", "experts", "unique-tokens", "repeat-decay",
                                "context", "aspect", "quantiles", "draws", "gpu", "gpus", "mfu", "price"});
  return options;
}

const Options& solve_options() {
  static const Options options =
      scenario_options() + only(cube_options(), {"with"}) + backend_options() + Options{quiet_option};
  return options;
}

const Options& loss_options() {
  static const Options options = only(model_options(), {"params", "tokens", "law", "constant", "choose",
                                                        "experts", "unique-tokens", "repeat-decay"}) +
                                 Options{threads_option, quiet_option};
  return options;
}

Slice slice_of(const Cube& cube, const Invocation& invocation) {
  Slice slice(cube.schema(), invocation.request.list("at"));
  std::ranges::for_each(slice.notes(), invocation.note);
  return slice;
}

Study study_of(const Invocation& invocation) {
  const Request& request = invocation.request;
  for (const auto& [name, partner] :
       {std::pair{"prefill-mfu", "input-tokens"}, {"decode-mfu", "output-tokens"}}) {
    if (is_typed(request, name) && request.has("requests")) request.need({name}, {partner});
  }
  Study study = study_from(request);
  std::ranges::for_each(doubts_about(request, study), invocation.note);
  return study;
}

std::vector<std::filesystem::path> inputs_of(const Invocation& invocation, const Study& study) {
  std::vector<std::filesystem::path> inputs{invocation.file(), invocation.request.text("table").value_or("")};
  for (const Law& law : study.laws) {
    if (std::ranges::find(builtin_laws(), law.name, &Law::name) == builtin_laws().end())
      inputs.emplace_back(law.name);
  }
  return inputs;
}

bool is_typed(const Request& request, std::string_view name) {
  return request.has(name) && !current_call().typed_as.contains(name);
}

void require_effect(const Request& request, std::string_view name, bool acts, std::string_view marked_need) {
  if (!acts && is_typed(request, name))
    reject("{0} does nothing without {1}; add that, or leave {0} out", option(name), spelled(marked_need));
}

}  // namespace isoflop
