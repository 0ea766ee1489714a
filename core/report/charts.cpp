#include "core/report/charts.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace crowd {
namespace {

// A plot with shares from 0 to 1 on both axes.
struct Frame {
  static constexpr double kLeft = 62;
  static constexpr double kTop = 10;
  static constexpr double kWidth = 380;
  double height;

  static double x(double share) { return kLeft + (share * kWidth); }
  double y(double share) const { return kTop + ((1 - share) * height); }

  Html rule(double share, std::string_view text) const {
    return Html("<path class='grid' d='M", x(0), " ", y(share), "h", kWidth, "'/><text x='",
                x(0) - 6, "' y='", y(share) + 4, "' text-anchor='end'>", text, "</text>");
  }

  Html around(const Html& marks, std::string_view across, std::string_view up,
              const TickText& tick = as_percent) const {
    Html svg("<svg class='plot' role='img' aria-label='", up, " by ", across, "' viewBox='0 0 ",
             x(1) + 18, " ", y(0) + 40, "'>", marks);
    for (int step = 0; step <= 5; ++step) {
      svg.add("<text x='", x(step / 5.0), "' y='", y(0) + 16, "' text-anchor='middle'>",
              tick(step / 5.0), "</text>");
    }
    return svg.add("<text x='", x(0.5), "' y='", y(0) + 35, "' text-anchor='middle'>", across,
                   "</text><text transform='translate(11 ", y(0.5),
                   ") rotate(-90)' text-anchor='middle'>", up, "</text></svg>");
  }
};

// The least of 1, 2, 5, 10, 20 ... of which four steps reach `most`.
std::size_t round_step(std::size_t most) {
  for (std::size_t power = 1;; power *= 10) {
    for (const std::size_t digit : {1, 2, 5}) {
      if (4 * digit * power >= most) return digit * power;
    }
  }
}

// In pixels, for the widest fonts that a reader is likely to have.
double text_width(std::string_view text) {
  double width = 0;
  for (const char byte : text) {
    if ((byte & 0xC0) == 0x80) continue;
    const bool is_plain = (byte >= 'a' && byte <= 'z' && byte != 'm' && byte != 'w') ||
                          (byte >= ',' && byte <= '9') || byte == ' ' || byte == '_';
    width += is_plain ? 7 : 11;
  }
  return width;
}

std::string brief(std::size_t count) {
  return count >= 10000 ? with_commas(count / 1000) + "k" : with_commas(count);
}

}  // namespace

Html histogram(std::span<const std::size_t> counts, std::string_view axis, std::string_view noun,
               const TickText& tick) {
  const Frame frame{150};
  const std::size_t most = std::max<std::size_t>(1, std::ranges::max(counts));
  const std::size_t step = round_step(most);
  const std::size_t top = (most + step - 1) / step * step;
  const auto share = [&](std::size_t count) {
    return static_cast<double>(count) / static_cast<double>(top);
  };
  Html marks;
  for (std::size_t at = 0; at <= top; at += step) marks.add(frame.rule(share(at), brief(at)));
  const double width = 1 / static_cast<double>(counts.size());
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    if (counts[bin] == 0) continue;
    const double from = static_cast<double>(bin) * width;
    const double height = std::max(1.0, share(counts[bin]) * frame.height);
    marks.add("<rect class='mark' x='", Frame::x(from) + 1, "' y='", frame.y(0) - height,
              "' width='", (width * Frame::kWidth) - 2, "' height='", height, "'><title>",
              tick(from), " to ", tick(from + width), ": ", amount(counts[bin], noun),
              "</title></rect>");
  }
  return frame.around(marks, axis, concat(noun, 's'), tick);
}

Html reliability_diagram(std::span<const CalibrationBin> bins) {
  const Frame frame{220};
  Html marks;
  for (int step = 0; step <= 5; ++step) marks.add(frame.rule(step / 5.0, percent(step / 5.0)));
  marks.add("<path class='ideal' d='M", Frame::x(0), " ", frame.y(0), "L", Frame::x(1), " ",
            frame.y(1), "'/><polyline class='line' points='");
  for (const auto& bin : bins) marks.add(Frame::x(bin.confidence), ",", frame.y(bin.accuracy), " ");
  marks.add("'/>");
  for (const auto& bin : bins) {
    marks.add("<circle class='mark' r='4' cx='", Frame::x(bin.confidence), "' cy='",
              frame.y(bin.accuracy), "'/>");
  }
  return frame.around(marks, "confidence", "right");
}

Html share_bar(double share) {
  return Html(
      "<svg class='bar' aria-hidden='true'><rect class='mark' y='2' height='10' rx='2' width='",
      100 * share, "%'/></svg>");
}

Html interval_bar(double low, double value, double high, std::string_view tone) {
  return Html("<svg class='bar ", tone,
              "' aria-hidden='true'><line class='grid' x2='100%' y1='7' y2='7'/><line class='span' "
              "y1='7' y2='7' x1='",
              100 * low, "%' x2='", 100 * high, "%'/><circle class='mark' r='4' cy='7' cx='",
              100 * value, "%'/></svg>");
}

Html heat_map(std::span<const std::string> classes, std::span<const double> cells) {
  constexpr std::size_t kLongestClass = 11;
  const auto count = static_cast<double>(classes.size());
  const double cell = std::clamp(160 / count, 21.0, 44.0);
  double name_width = 0;
  for (const std::string& name : classes) {
    name_width = std::max(name_width, text_width(shortened(name, kLongestClass)));
  }
  const bool slanted = name_width > cell - 4;
  const double left = name_width + 10;
  const double top = slanted ? (0.72 * name_width) + 14 : 18;
  const double width = left + (count * cell) + (slanted ? 0.7 * name_width : 0);
  Html svg("<svg class='heat' role='img' aria-label='confusion matrix' width='", width,
           "' viewBox='0 0 ", width, " ", top + (count * cell), "'>");
  for (std::size_t row = 0; row < classes.size(); ++row) {
    const std::string name = shortened(classes[row], kLongestClass);
    const double middle = (static_cast<double>(row) + 0.5) * cell;
    svg.add("<text text-anchor='end' x='", left - 6, "' y='", top + middle + 4, "'>", name,
            "</text><text transform='translate(", left + middle, " ", top - 5, ")",
            slanted ? Html(" rotate(-45)' text-anchor='start'>") : Html("'>"), name, "</text>");
    for (std::size_t column = 0; column < classes.size(); ++column) {
      const double share = cells[(row * classes.size()) + column];
      const double x = left + (static_cast<double>(column) * cell);
      const Html box("x='", x, "' y='", top + middle - (cell / 2), "' width='", cell - 1,
                     "' height='", cell - 1, "'");
      if (std::isnan(share)) {
        svg.add("<rect class='unseen' ", box, "/>");
        continue;
      }
      svg.add("<rect class='mark", row == column ? Html() : Html(" off"), "' fill-opacity='",
              format_fixed(0.05 + (0.95 * share), 2), "' ", box, "/>");
      if (share < 0.045) continue;
      svg.add("<text class='", share > 0.6 ? Html("light") : Html("dark"), "' x='",
              x + (cell / 2) - 0.5, "' y='", top + middle + 3.5, "'>", format_fixed(100 * share, 0),
              "</text>");
    }
  }
  return svg.add("</svg>");
}

}  // namespace crowd
