#include "plot/chart.hpp"

namespace isoflop::plot {

void Chart::fit_scales(const Caption& along, const Caption& up) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& one : series) {
    for (const Series::Point& point : one.points) {
      xs.push_back(point.x);
      ys.insert(ys.end(), {point.y, point.band.low, point.band.high});
    }
  }
  for (const Mark& mark : marks) ys.push_back(mark.y);
  x = Scale::of_values(along, xs);
  y = Scale::of_values(up, ys);
}

void Chart::fit_colours(const Caption& shade) {
  std::vector<double> shades;
  for (const Series& one : series) {
    for (const Series::Point& point : one.points) shades.push_back(point.shade);
  }
  colour = Scale::of_values(shade, shades);
}

}  // namespace isoflop::plot
