#include "plot/script.hpp"

#include "base/text.hpp"

namespace isoflop::plot {

std::string literal(std::string_view text) {
  // gnuplot runs backquotes and expands @ before it reads escapes, so an octal escape is always just a
  // letter.
  std::string quoted = "\"";
  bool plain = true;
  for (const unsigned char letter : as_utf8(std::string(text))) {
    // It would read a digit after an escape as part of it.
    plain = (plain && std::isdigit(letter) != 0) || std::isalpha(letter) != 0 || letter > 127 ||
            std::string_view(" _=.,:()/+-%").find(static_cast<char>(letter)) != std::string_view::npos;
    quoted += plain ? std::string(1, static_cast<char>(letter))
                    : formatted("\\{:03o}", letter < ' ' && letter != '\n' ? ' ' : letter);
  }
  return quoted + '"';
}

void Script::add(const std::string& data, const std::string& how, const std::string& title) {
  if (data.empty()) return;
  (*this)("$part{} << END\n{}END", parts_.size(), data);
  parts_.push_back(
      formatted("$part{} {} {}", parts_.size(), how, title.empty() ? "notitle" : "title " + literal(title)));
}

void Script::add_key(const std::string& how, const std::string& title) {
  parts_.push_back(formatted("keyentry {} title {}", how, literal(title)));
}

void Script::plot() {
  (*this)("plot {}", parts_.empty() ? "NaN notitle" : join(parts_, ", \\\n  "));
  (*this)("unset label\nunset object");
  parts_.clear();
}

void Script::set_axis(const char* name, const Scale& scale, Interval range, int most_ticks) {
  std::vector<std::string> ticks;
  for (const Scale::Tick& tick : scale.ticks(most_ticks))
    ticks.push_back(formatted("{} {:.12e}", literal(tick.text), tick.position));
  (*this)("set {}range [{:.12e}:{:.12e}]", name, range.low, range.high);
  (*this)("set {}tics ({})", name, join(ticks));
  (*this)("set {}label {}", name, literal(scale.title()));
}

void Script::set_top_axis(const Chart& chart, Interval range) {
  if (!chart.top) return;
  const auto converted = [&](double position) {
    return chart.top->scale.position(chart.x.value_at(position) * chart.top->factor);
  };
  set_axis("x2", chart.top->scale, {converted(range.low), converted(range.high)}, 9);
}

void Script::set_colours(const Scale& scale, const std::vector<std::string>& categories) {
  // Viridis, which colour-blind readers can follow, and which prints in grey.
  constexpr std::array viridis{"#440154", "#46327E", "#365C8D", "#277F8E",
                               "#1FA187", "#4AC16D", "#A0DA39", "#FDE725"};
  std::vector<std::string> stops;
  std::vector<std::string> ticks;
  for (std::size_t kind = 0; kind < categories.size(); ++kind) {
    const char* colour =
        viridis[(1 + (kind * std::max<std::size_t>(1, viridis.size() / categories.size()))) % viridis.size()];
    stops.push_back(formatted("{0} '{2}', {1} '{2}'", kind, kind + 1, colour));
    const std::vector<std::string_view> lines = split(categories[kind], ',');
    ticks.push_back(formatted("{} {}", literal(join({lines.begin(), lines.end()}, ",\n")), kind));
  }
  for (std::size_t stop = 0; categories.empty() && stop < viridis.size(); ++stop)
    stops.push_back(formatted("{} '{}'", stop, viridis[stop]));
  (*this)("set palette defined ({})\nset cblabel offset 1.5", join(stops));
  if (categories.empty()) {
    set_axis("cb", scale, scale.range(), 8);
  } else {
    (*this)("set cbrange [-0.5:{}]\nset cbtics scale 0 ({})", static_cast<double>(categories.size()) - 0.5,
            join(ticks));
  }
}

}  // namespace isoflop::plot
