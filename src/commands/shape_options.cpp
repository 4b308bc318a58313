#include "commands/shape_options.hpp"

#include <cmath>

#include "base/numbers.hpp"
#include "commands/output.hpp"

namespace isoflop {

const Options& shape_options() {
  constexpr std::string_view group = "Parts of the shape to hold";
  static const Options options{
      {"width", "N", "Of the residual stream", group},
      {"layers", "N", "", group},
      {"heads", "N", "[<width> over <head-dim>]", group},
      {"kv-heads", "N", "Heads for keys and values [8, or all the heads if 8 does not divide them]", group},
      {"head-dim", "N", "[128, or <width> over <heads>]", group},
      {"ffn", "N", "The feed-forward size", group},
      {"vocab", "N", "[128256]", group},
      {"tied", "", "The input and the output share their embeddings", group},
      {"non-embedding", "", "Sizes leave the embeddings out [as the law counts them]", group}};
  return options;
}

ShapeOptions shape_options_of(const Request& request) {
  ShapeOptions options;
  Decoder& held = options.held;
  // With these, every count fits in 63 bits.
  for (const auto& [name, part, most] : {std::tuple{"width", &held.width, 1 << 20},
                                         {"layers", &held.layers, 1 << 16},
                                         {"heads", &held.heads, 1 << 16},
                                         {"kv-heads", &held.kv_heads, 1 << 16},
                                         {"head-dim", &held.head_dim, 1 << 16},
                                         {"ffn", &held.ffn, 1 << 22},
                                         {"vocab", &held.vocab, 1 << 24}})
    *part = static_cast<std::int64_t>(request.whole(name, 1, most).value_or(*part));
  held.tied = request.is_on("tied");
  options.non_embedding = request.is_on("non-embedding");
  options.aspect = request.number("aspect", {1, 1e5}).value_or(options.aspect);
  return options;
}

ShapeReport shape_report(const Decoder& decoder, std::optional<double> wanted, const ShapeOptions& options) {
  ShapeReport report{decoder};
  if (!wanted) return report;
  if (options.non_embedding) report.remarks.emplace_back("The size is matched without the embeddings.");
  const double miss = (options.size_of(decoder) / *wanted) - 1;
  if (std::abs(miss) > 0.01)
    report.remarks.push_back(formatted("No shape is within 1% of {}; this is {}% {}.",
                                       format_count(*wanted, 3), format_number(100 * std::abs(miss), 2),
                                       miss > 0 ? "larger" : "smaller"));
  return report;
}

bool write_config(const ShapeReport& shape, const Invocation& invocation,
                  std::span<const std::filesystem::path> inputs) {
  const auto path = invocation.request.text("output");
  if (!path) return false;
  Output output(*path, invocation, inputs);
  if (output.is_standard() && invocation.request.is_on("json"))
    reject("<output> would mix with <json> on standard output; give it a file name");
  output.write_all(shape.config());
  return output.is_standard();
}

}  // namespace isoflop
