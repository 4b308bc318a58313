#include <cmath>

#include "base/random.hpp"
#include "base/text.hpp"
#include "formula/make_form.hpp"
#include "model/family.hpp"
#include "model/law_options.hpp"

namespace isoflop {

namespace {

Law ludziejewski() {
  Form form{{"loss", "c + a * e^delta / N^(alpha + gamma * ln(e)) + b * e^omega / D^(beta + zeta * ln(e))"}};
  form.total_params.text = "N + 9 * (experts - 1) * width^3 / 64";
  form.constants = {"c", "a", "delta", "alpha", "gamma", "b", "omega", "beta", "zeta", "e_start", "e_max"};
  form.choices = {{"experts", {1, 2, 4, 8, 16, 32}}};
  // The width solves N = 2·50257·width + 13·width³/64, by a form of Cardano's rule that does not cancel.
  form.parts = {{"e", "1 / (1 / (experts - 1 + 1 / (1 / e_start - 1 / e_max)) + 1 / e_max)"},
                {"p", "2 * 50257 * 64 / 39"},
                {"q", "32 * N / 13"},
                {"r", "(q + sqrt(q^2 + p^3))^(2 / 3)"},
                {"width", "2 * q / (r + p + p^2 / r)"}};
  return {"ludziejewski",
          "Ludziejewski et al. 2025's law for mixtures of experts (FineWeb-Edu); N counts active parameters, "
          "with embeddings",
          Constants{.own = {1.3637, 35.91, -0.2285, 0.1889, -0.0098, 35.98, 0.5529, 0.1775, 0.0259, 2.0732,
                            290.4521}},
          // The paper states no compute; these ends are 6ND at the ends of its sizes and tokens.
          FittedRange{{7.9e7, 2.7e9}, {5e8, 8e10}, {2.4e17, 1.3e21}},
          {},
          Family::formula,
          make_form(std::move(form)),
          "ludziejewski extrapolates badly: at 1e25 FLOP it advises 3.6 tokens per parameter for one expert "
          "and 1.8 for 32. "
          "Use it near its runs, or fit the moe family to your own."};
}

Law without_embeddings(Law law) {
  law.non_embedding = true;
  return law;
}

}  // namespace

const std::vector<Law>& builtin_laws() {
  // Hoffmann et al.'s runs, as digitised by Besiroglu et al.
  constexpr FittedRange chinchilla{{5.7e7, 1.6e10}, {8.2e8, 3.2e11}, {1.4e18, 1.3e22}};
  constexpr FittedRange repeated{{7.1e6, 8.7e9}, {1e8, 9e11}, {4.3e15, 9.3e21}};
  // Kaplan et al. state no compute; these ends are 6ND at their model sizes and 1.3e11 training tokens.
  constexpr FittedRange kaplan{{768, 1.5e9}, {2.2e7, 2.3e10}, {6e14, 1.2e21}};
  constexpr double kaplan_alpha = 0.076 / 0.103;

  static const std::vector<Law> laws{
      {"besiroglu",
       "Besiroglu et al. 2024: the refit of Hoffmann et al.'s runs (MassiveText, total parameters) that "
       "agrees with 20 tokens per parameter",
       {.E = 1.8172, .A = 482.01, .alpha = 0.3478, .B = 2085.43, .beta = 0.3658},
       chinchilla,
       {}},
      {"hoffmann",
       "Hoffmann et al. 2022 (MassiveText, total parameters) as usually quoted; it contradicts that paper's "
       "own 20 tokens per parameter",
       {.E = 1.69, .A = 406.4, .alpha = 0.34, .B = 410.7, .beta = 0.28},
       chinchilla,
       {}},
      {"hoffmann-unrounded",
       "Hoffmann et al. 2022 (MassiveText, total parameters) before rounding",
       {.E = 1.6933737, .A = 406.40102, .alpha = 0.33917084, .B = 410.72283, .beta = 0.2849083},
       chinchilla,
       {}},
      {"sardana",
       "Hoffmann et al.'s fit (MassiveText, total parameters) as Sardana et al. 2024 use it",
       {.E = 1.69, .A = 406.4, .alpha = 0.336, .B = 410.7, .beta = 0.283},
       chinchilla,
       {}},
      {"muennighoff",
       "Muennighoff et al. 2023 (C4, GPT-2 tokenizer); its excess discount also acts on one-epoch runs below "
       "19.6 tokens per parameter",
       {.E = std::exp(0.6254804),
        .A = std::exp(6.255414),
        .alpha = 0.3526596,
        .B = std::exp(7.3049974),
        .beta = 0.3526596,
        .excess_decay = 5.309743},
       repeated,
       {}},
      without_embeddings({"kaplan",
                          "Kaplan et al. 2020's joint fit (WebText2, non-embedding parameters); it gives N ~ "
                          "C^0.575, and their "
                          "C^0.73 rule is another fit",
                          {.E = 0,
                           .A = std::pow(6.4e13, kaplan_alpha),
                           .alpha = kaplan_alpha,
                           .B = 1.8e13,
                           .beta = 1,
                           .gamma = 0.103},
                          kaplan,
                          {}}),
      {"lovelace",
       "Lovelace et al. 2026's fit to Muennighoff et al.'s runs of up to 61 epochs (C4), in which repeats "
       "can raise the loss",
       {.E = 1.9031,
        .A = 432.63,
        .alpha = 0.3362,
        .B = 5360.24,
        .beta = 0.3868,
        .repeat_decay = infinity,
        .P = 0.002857},
       FittedRange{{7.1e6, 8.67e9}, {1e8, 1.78e11}, {4.3e15, 9.3e21}},
       {},
       Family::overfit},
      ludziejewski(),
  };
  return laws;
}

bool is_builtin(std::string_view name) { return std::ranges::count(builtin_laws(), name, &Law::name) > 0; }

// The mean and the Cholesky factor of E, ln A, alpha, ln B and beta over 40,000 bootstrap refits of the 240
// runs of Hoffmann et al. that Besiroglu et al. digitised and kept.
void add_published_draws(Law& law) {
  constexpr std::array mean{1.81704, 6.15286, 0.34635, 7.73437, 0.3702};
  constexpr std::array<std::array<double, 5>, 5> factor{
      {{0.025273},
       {0.14761, 0.20302},
       {0.0087088, 0.012163, 0.00054981},
       {0.25392, -0.31049, -0.048929, 0.091273},
       {0.012381, -0.015299, -0.0026338, 0.0040391, 0.00014153}}};
  if (law.name != "besiroglu" || !law.draws.empty()) return;
  RandomStream random(0);
  law.draws.resize(4000);
  for (Constants& draw : law.draws) {
    std::array values = mean;
    for (std::size_t source = 0; source < values.size(); ++source) {
      const double normal = random.normal();
      for (std::size_t i = source; i < values.size(); ++i) values[i] += factor[i][source] * normal;
    }
    draw = {.E = values[0],
            .A = std::exp(values[1]),
            .alpha = values[2],
            .B = std::exp(values[3]),
            .beta = values[4]};
  }
}

Law find_law(const std::string& name_or_path) {
  std::vector<std::string> names;
  for (const Law& law : builtin_laws()) {
    if (law.name == lowercase(name_or_path)) return law;
    names.push_back(law.name);
  }
  std::error_code unreadable;
  if (name_or_path.find_first_of("./") == std::string::npos &&
      !std::filesystem::exists(name_or_path, unreadable)) {
    reject("{} is neither a built-in law nor a file; {}", in_quotes(name_or_path),
           suggest(name_or_path, names));
  }
  return read_law(name_or_path);
}

}  // namespace isoflop
