// `laws` and `devices`.

#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "commands/shared_options.hpp"
#include "model/family.hpp"
#include "model/make_study.hpp"
#include "model/study_json.hpp"
#include "solver/backend.hpp"

namespace isoflop {
namespace {

void write_law_entry(Document& out, const Law& law) {
  out.gap();
  out.line(law.name + (law.name == builtin_laws().front().name ? " (the default)" : ""));
  out.paragraph(formatted("{}: L = {}", name_of(law.family), equation_of(law)), "  ");
  std::vector<std::string> constants;
  for (const ConstantKey& key : keys_of(law))
    constants.push_back(formatted("{}={}", key.name, format_number(key.of(law.constants), 8)));
  for (const Choice& choice : choices_of(law))
    constants.push_back(formatted("{}={}", choice.name, fmt::join(choice.values, ",")));
  out.paragraph(join(constants, " "), "  ");
  out.paragraph(law.source + ".", "  ");
  if (const auto& fitted = law.fitted) {
    out.line(formatted("  Fitted on {} to {} parameters, {} to {} tokens, {} to {} FLOP.",
                       format_count(fitted->params.low, 3), format_count(fitted->params.high, 3),
                       format_count(fitted->tokens.low, 3), format_count(fitted->tokens.high, 3),
                       format_number(fitted->compute.low, 2), format_number(fitted->compute.high, 2)));
  }
  if (!law.draws.empty()) out.line(formatted("  It has {} bootstrap draws.", law.draws.size()));
}

Report run_laws(const Invocation& invocation) {
  const Request& request = invocation.request;
  Study study;
  study.laws = builtin_laws();
  if (request.has("law")) set_laws(request, study);
  Json json;
  Document out;
  out.line("N is parameters, D tokens and U unique tokens; N' and D' are discounted by the two decays.");
  for (const Law& law : study.laws) {
    json["laws"].push_back(parse_json(law_to_json(law, 0)));
    write_law_entry(out, law);
  }
  out.gap();
  out.paragraph(
      "The built-in repeat_decay was measured on C4 by Muennighoff et al.; the other laws that have one "
      "borrow "
      "it. Losses of laws "
      "fitted on different data cannot be compared; their sizes and token counts can.");
  return report_of(json, out);
}

Json devices_json(const Gpus& gpus) {
  Json json{{"cpu", {{"name", processor_name()}, {"threads", thread_count()}, {"simd", simd_widths()}}},
            {"machine_code", gpus.code.machine_code},
            {"ptx", gpus.code.ptx}};
  for (const auto& [key, list] : {std::pair{"gpus", &gpus.usable}, {"unusable_gpus", &gpus.unusable}}) {
    json[key] = Json::array();
    for (const Gpu& gpu : *list) {
      Json& card = json[key].emplace_back(Json{{"number", gpu.ordinal},
                                               {"name", gpu.name},
                                               {"memory", gpu.memory},
                                               {"multiprocessors", gpu.multiprocessors},
                                               {"compute_capability", (gpu.major * 10) + gpu.minor}});
      card.update(gpu.problem.empty() ? Json{{"free_memory", gpu.free_memory}}
                                      : Json{{"problem", gpu.problem}});
    }
  }
  if (gpus.usable.empty()) json["no_gpu_because"] = gpus.problem;
  return json;
}

std::string capabilities_text(const std::vector<int>& capabilities) {
  std::vector<std::string> texts;
  texts.reserve(capabilities.size());
  for (const int capability : capabilities)
    texts.push_back(formatted("{}.{}", capability / 10, capability % 10));
  return texts.empty() ? "none" : join(texts);
}

Report run_devices(const Invocation& /*invocation*/) {
  const Gpus gpus = find_gpus();
  std::vector<Cells> rows{
      {"cpu", formatted("{}, {} threads, SIMD: {}", processor_name(), thread_count(), join(simd_widths()))}};
  if (!gpus.code.machine_code.empty() || !gpus.code.ptx.empty()) {
    rows.push_back(
        {"build", formatted("machine code for {}; PTX for {}", capabilities_text(gpus.code.machine_code),
                            capabilities_text(gpus.code.ptx) + (gpus.code.ptx.empty() ? "" : " and later"))});
  }
  std::vector<Gpu> cards = gpus.usable;
  cards.insert(cards.end(), gpus.unusable.begin(), gpus.unusable.end());
  std::ranges::sort(cards, {}, &Gpu::ordinal);
  for (const Gpu& gpu : cards) {
    rows.push_back(
        {formatted("GPU {}", gpu.ordinal),
         formatted("{}, {}, {} multiprocessors, compute capability {}.{}: {}", gpu.name,
                   format_bytes(static_cast<double>(gpu.memory)), gpu.multiprocessors, gpu.major, gpu.minor,
                   gpu.problem.empty()
                       ? "usable, " + format_bytes(static_cast<double>(gpu.free_memory)) + " free"
                       : "unusable, as " + gpu.problem)});
  }
  if (cards.empty()) rows.push_back({"cuda", "no usable GPU, as " + gpus.problem});
  Document out;
  out.table(rows);
  return report_of(devices_json(gpus), out);
}

}  // namespace

Command laws_command() {
  return {
      "laws", "List the built-in laws and what they hold for",        "--law law.toml", Command::Files::none,
      "",     {{"law", "NAME|FILE", "Show just these"}, json_option}, run_laws};
}

Command devices_command() {
  return {"devices",  "List the processors that a sweep can use",
          "--json",   Command::Files::none,
          "",         {json_option},
          run_devices};
}

}  // namespace isoflop
