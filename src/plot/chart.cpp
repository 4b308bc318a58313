#include "plot/chart.hpp"

namespace isoflop::plot {

void Chart::fit_scales(const std::string& x_title, const std::string& x_units, const std::string& y_title,
                       const std::string& y_units) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& one : series) {
    for (const Series::Point& point : one.points) {
      xs.push_back(point.x);
      ys.insert(ys.end(), {point.y, point.band.low, point.band.high});
    }
  }
  x = Scale::of_values(x_title, x_units, xs);
  y = Scale::of_values(y_title, y_units, ys);
}

}  // namespace isoflop::plot
