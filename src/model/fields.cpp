#include "model/fields.hpp"

#include "base/text.hpp"

namespace isoflop {

Description describe(Field field) {
  constexpr std::array<Description, field_count> descriptions{{
      {"best_params", "parameters", "best model size"},
      {"best_tokens", "tokens", "training tokens at the best size"},
      {"best_loss", "nats/token", "loss at the best size"},
      {"status", "1", "what bounds the answer"},
      {"total_compute", "FLOP", "training plus serving compute"},
      {"epochs", "epochs", "passes over the unique tokens"},
      {"tokens_per_param", "tokens/parameter", "training tokens per parameter"},
      {"training_compute", "FLOP", "training compute"},
      {"serving_compute", "FLOP", "serving compute"},
      {"params_low", "parameters", "smallest size that is nearly as good"},
      {"params_high", "parameters", "largest size that is nearly as good"},
      {"regret", "nats/token", "loss of the plan above a draw's own best"},
      {"feasible_share", "1", "share of draws that are feasible"},
      {"loss", "nats/token", "loss of each size"},
      {"cost", "FLOP", "training plus serving compute of each size"},
      {"scan_index", "1", "size that the scan chose"},
      {"scan_objective", "1", "objective that the scan found"},
  }};
  return descriptions[static_cast<std::size_t>(field)];
}

std::string status_text(int bits) {
  std::vector<std::string> names;
  for (std::size_t bit = 0; bit < status_names.size(); ++bit) {
    if (((bits >> bit) & 1) != 0) names.emplace_back(status_names[bit]);
  }
  return join(names);
}

}  // namespace isoflop
