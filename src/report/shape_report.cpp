#include "report/shape_report.hpp"

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "report/phrases.hpp"

namespace isoflop {
namespace {

std::string grouped(std::int64_t count) { return format_grouped(static_cast<double>(count)); }

std::vector<std::string> notes_of(const ShapeReport& report) {
  std::vector<std::string> notes = report.remarks;
  const double embeddings = 1 - (static_cast<double>(report.decoder.non_embedding_params()) /
                                 static_cast<double>(report.decoder.params()));
  if (embeddings > 0.5)
    notes.push_back(say("Embeddings are {}% of this model; consider a smaller <vocab>.",
                        format_number(100 * embeddings, 2)));
  if (!report.tokens) return notes;
  const Recipe recipe = recipe_for(report.decoder, *report.tokens);
  std::vector<std::string> beyond;
  if (recipe.times_fitted_params > 1)
    beyond.push_back(format_rough(recipe.times_fitted_params) + " times the parameters");
  if (recipe.times_fitted_tokens > 1)
    beyond.push_back(format_rough(recipe.times_fitted_tokens) + " times the tokens");
  notes.push_back(formatted(
      "The learning rate and batch size are where to start tuning, by Li et al. 2025's Step Law. {}",
      beyond.empty() ? "This is no larger than the runs that it was fitted on."
                     : formatted("They extrapolate: this has {} of the largest runs that it was fitted on.",
                                 join(beyond, " and "))));
  return notes;
}

}  // namespace

Json ShapeReport::json() const {
  Json json{{"width", decoder.width},       {"layers", decoder.layers},
            {"heads", decoder.heads},       {"kv_heads", decoder.kv_heads},
            {"head_dim", decoder.head_dim}, {"ffn", decoder.ffn},
            {"vocab", decoder.vocab},       {"tied", decoder.tied},
            {"params", decoder.params()},   {"non_embedding_params", decoder.non_embedding_params()}};
  if (tokens) json["tokens"] = *tokens;
  if (loss) json["loss"] = *loss;
  if (tokens) {
    const Recipe recipe = recipe_for(decoder, *tokens);
    json.update({{"learning_rate", recipe.learning_rate},
                 {"batch_tokens", recipe.batch_tokens},
                 {"times_fitted_params", recipe.times_fitted_params},
                 {"times_fitted_tokens", recipe.times_fitted_tokens}});
  }
  json["notes"] = notes_of(*this);
  return json;
}

void ShapeReport::write(Document& out) const {
  std::vector<Cells> rows{
      {"parameters", formatted("{} ({} without embeddings)", grouped(decoder.params()),
                               grouped(decoder.non_embedding_params()))},
      {"width", std::to_string(decoder.width)},
      {"layers", std::to_string(decoder.layers)},
      {"heads", formatted("{} of size {}, with {} for keys and values", decoder.heads, decoder.head_dim,
                          decoder.kv_heads)},
      {"feed-forward", std::to_string(decoder.ffn)},
      {"vocabulary", formatted("{}, {}", decoder.vocab, decoder.tied ? "tied" : "untied")}};
  if (tokens) rows.push_back({"tokens", short_count(*tokens)});
  if (loss) rows.push_back({"loss", format_loss(*loss)});
  if (tokens) {
    const Recipe recipe = recipe_for(decoder, *tokens);
    rows.push_back({"learning rate", format_number(recipe.learning_rate, 3)});
    rows.push_back({"batch size", short_count(recipe.batch_tokens) + " tokens"});
  }
  out.facts(rows);
  out.notes(notes_of(*this));
}

std::string ShapeReport::config() const {
  const Json json{{"architectures", {"LlamaForCausalLM"}},
                  {"model_type", "llama"},
                  {"hidden_size", decoder.width},
                  {"num_hidden_layers", decoder.layers},
                  {"num_attention_heads", decoder.heads},
                  {"num_key_value_heads", decoder.kv_heads},
                  {"head_dim", decoder.head_dim},
                  {"intermediate_size", decoder.ffn},
                  {"vocab_size", decoder.vocab},
                  {"tie_word_embeddings", decoder.tied},
                  {"hidden_act", "silu"},
                  {"attention_bias", false},
                  {"mlp_bias", false}};
  return json_text(json, 2) + "\n";
}

}  // namespace isoflop
