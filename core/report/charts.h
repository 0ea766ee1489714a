#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "core/math/calibration_bin.h"
#include "core/report/html.h"

// Inline SVG. Colours come from the style sheet, and shares run from 0 to 1.
namespace crowd {

// What a place on an axis reads as.
using TickText = std::function<std::string(double share)>;
inline std::string as_percent(double share) { return percent(share); }

// Equal bins of shares, with `noun` for what is counted.
Html histogram(std::span<const std::size_t> counts, std::string_view axis, std::string_view noun,
               const TickText& tick = as_percent);

Html reliability_diagram(std::span<const CalibrationBin> bins);

// For table cells.
Html share_bar(double share);
Html interval_bar(double low, double value, double high, std::string_view tone);

// `cells` has a row per true class: a share for each answer, or NaN where the class was not seen.
Html heat_map(std::span<const std::string> classes, std::span<const double> cells);

}  // namespace crowd
