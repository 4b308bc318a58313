#include "plot/script.hpp"

#include "base/text.hpp"

namespace isoflop::plot {

std::string literal(std::string_view text) {
  // gnuplot runs backquotes and expands @ before it reads escapes, so an octal escape is always just a
  // letter.
  std::string quoted = "\"";
  for (const unsigned char letter : as_utf8(std::string(text))) {
    const bool plain =
        std::isalnum(letter) != 0 || letter > 127 ||
        std::string_view(" _=.,:()/+-%").find(static_cast<char>(letter)) != std::string_view::npos;
    quoted += plain ? std::string(1, static_cast<char>(letter))
                    : fmt::format("\\{:03o}", letter < ' ' && letter != '\n' ? ' ' : letter);
  }
  return quoted + '"';
}

void Script::add(const std::string& data, const std::string& how, const std::string& title) {
  if (data.empty()) return;
  (*this)("$part{} << END\n{}END", parts_.size(), data);
  parts_.push_back(fmt::format("$part{} {} {}", parts_.size(), how,
                               title.empty() ? "notitle" : "title " + literal(title)));
}

void Script::plot() {
  (*this)("plot {}", parts_.empty() ? "NaN notitle" : join(parts_, ", \\\n  "));
  parts_.clear();
}

void Script::set_axis(const char* name, const Scale& scale, Interval range, int most_ticks) {
  std::vector<std::string> ticks;
  for (const Scale::Tick& tick : scale.ticks(most_ticks))
    ticks.push_back(fmt::format("{} {:.12e}", literal(tick.text), tick.position));
  (*this)("set {}range [{:.12e}:{:.12e}]", name, range.low, range.high);
  (*this)("set {}tics ({})", name, join(ticks));
  (*this)("set {}label {}", name, literal(scale.title()));
}

}  // namespace isoflop::plot
