#pragma once

#include "isoflop/fit.hpp"
#include "plot/chart.hpp"

namespace isoflop::plot {

/// The runs with the fitted curve, beside what is left of them once it is taken away.
Figure fit_figure(const Runs& runs, const LawFit& fit);
Figure fit_figure(const Runs& runs, const PowerFit& fit, double Run::* against);
/// The runs with the best of each budget, beside those optima with their power law.
Figure fit_figure(const Runs& runs, const AllocationFit& fit);

}  // namespace isoflop::plot
