#include "base/text.hpp"
#include "commands/shape_options.hpp"
#include "commands/shared_options.hpp"
#include "model/family.hpp"
#include "report/phrases.hpp"

namespace isoflop {
namespace {

Report run_shape(const Invocation& invocation) {
  const Request& request = invocation.request;
  request.need({"law", "non-embedding"}, {"params"});
  ShapeOptions options = shape_options_of(request);
  std::vector<std::filesystem::path> inputs;
  if (const auto name = request.text("law")) {
    const Law law = blame(option("law"), [&] { return request.law(std::string(trim(*name))); });
    if (has_total_params(law))
      reject("<law>: {} is for mixtures of experts, and shapes are dense only; leave it out",
             in_quotes(law.name));
    options.non_embedding = options.non_embedding || law.non_embedding;
    inputs.emplace_back(law.name);
  }
  const auto params = request.number("params", {1, 1e15});
  ShapeReport shape = shape_report(find_shape(params, options), params, options);
  shape.tokens = request.number("tokens", limits::tokens);
  if (write_config(shape, invocation, inputs)) return {shape.json()};
  Document out;
  out.title(formatted("A Llama-style decoder of {} parameters",
                      short_count(static_cast<double>(shape.decoder.params()))));
  out.gap();
  shape.write(out);
  return report_of(shape.json(), out);
}

}  // namespace

Command shape_command() {
  return {"shape",
          "Give a width, layers and heads for a size, or the size of a shape",
          "--params 70B --tokens 1.4T -o config.json",
          Command::Files::none,
          "",
          Options{{"params", "SIZE", "The size to find a shape for"},
                  {"tokens", "TOKENS", "Adds a learning rate and a batch size to start from"},
                  {"aspect", "RATIO", "The width over the layers to aim for [128]"},
                  {"law", "NAME|FILE", "Count <params> as this law does, with or without the embeddings"},
                  {"output", "FILE", "Write a Llama config.json for Hugging Face's transformers"},
                  force_option,
                  quiet_option,
                  json_option} +
              shape_options(),
          run_shape};
}

}  // namespace isoflop
