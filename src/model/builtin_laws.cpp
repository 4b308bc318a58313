#include <cmath>

#include "base/text.hpp"
#include "isoflop/law.hpp"

namespace isoflop {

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
      {"kaplan",
       "Kaplan et al. 2020's joint fit (WebText2, non-embedding parameters); it gives N ~ C^0.575, and their "
       "C^0.73 rule is another fit",
       {.E = 0,
        .A = std::pow(6.4e13, kaplan_alpha),
        .alpha = kaplan_alpha,
        .B = 1.8e13,
        .beta = 1,
        .gamma = 0.103},
       kaplan,
       {}},
  };
  return laws;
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
