#include "quadriga/io/plot/image.hpp"

#include <fmt/format.h>
#include <png.h>
#include <stb_easy_font.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <span>

#include "quadriga/io/files/staged_file.hpp"
#include "quadriga/io/plot/detail/scale.hpp"

namespace quadriga::io {
namespace {

using Colour = std::array<unsigned char, 3>;

constexpr Colour paper{255, 255, 255}, lettering{40, 40, 40};

/// Both change steadily in lightness, from their middle or from one end.
constexpr std::array<Colour, 7> signed_colours{
    {{14, 40, 98}, {38, 106, 176}, {140, 190, 220}, {244, 240, 232}, {244, 166, 112}, {204, 66, 44}, {104, 10, 28}}};
constexpr std::array<Colour, 7> rising_colours{
    {{18, 14, 54}, {56, 46, 122}, {40, 102, 150}, {34, 150, 146}, {96, 192, 116}, {192, 220, 96}, {252, 242, 170}}};

struct ColourScale {
  detail::Extent extent{0, 0};
  bool has_signs = false, cut_below = false, cut_above = false;

  explicit ColourScale(std::vector<double> values) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (values.empty()) return;
    std::ranges::sort(values);
    std::size_t const tail = values.size() / 200;
    extent = {values[tail], values[values.size() - 1 - tail]};
    if (extent.low == extent.high) extent = {values.front(), values.back()};
    has_signs = std::min(-extent.low, extent.high) > std::max(-extent.low, extent.high) / 4;
    if (has_signs) extent.low = -(extent.high = std::max(-extent.low, extent.high));
    cut_below = values.front() < extent.low;
    cut_above = values.back() > extent.high;
  }

  /// From 0 to 1. Halves keep the differences finite.
  [[nodiscard]] double place(double value) const {
    double const half_range = extent.high / 2 - extent.low / 2;
    return half_range > 0 ? std::clamp((value / 2 - extent.low / 2) / half_range, 0.0, 1.0) : 0.5;
  }

  [[nodiscard]] Colour colour(double place) const {
    auto const& stops = has_signs ? signed_colours : rising_colours;
    double const along = place * double(stops.size() - 1);
    std::size_t const stop = std::min(static_cast<std::size_t>(along), stops.size() - 2);
    Colour mixed{};
    for (std::size_t i = 0; i < mixed.size(); ++i) {
      mixed[i] =
          static_cast<unsigned char>(std::lround(std::lerp(stops[stop][i], stops[stop + 1][i], along - double(stop))));
    }
    return mixed;
  }

  /// With enough digits to tell the ends apart.
  [[nodiscard]] std::string label(double value) const {
    double const closeness = std::abs(extent.high) / (extent.high - extent.low);
    return fmt::format("{:.{}g}", value, closeness > 10 && closeness < 1e13 ? 4 + int(std::log10(closeness)) : 4);
  }
};

class Canvas {
 public:
  Canvas(Index width, Index height) : width_(width), height_(height), pixels_(width * height, paper) {}

  void fill(Index left, Index top, Index width, Index height, Colour colour) {
    for (Index y = std::max<Index>(top, 0); y < std::min(top + height, height_); ++y) {
      for (Index x = std::max<Index>(left, 0); x < std::min(left + width, width_); ++x)
        pixels_[y * width_ + x] = colour;
    }
  }

  /// `anchor` is the part of the text that lies to the left of x.
  void write(Index x, Index top, std::string text, double anchor) {
    constexpr Index magnification = 2, most_characters = 80, most_strokes = 16;
    struct Corner {
      float x, y, z;
      unsigned char colour[4];
    };
    text.resize(std::min<std::size_t>(text.size(), most_characters));
    std::ranges::replace_if(
        text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    std::vector<Corner> corners(4 * most_strokes * most_characters);
    Index const left = x - std::lround(anchor * double(magnification) * stb_easy_font_width(text.data()));
    Index const strokes =
        stb_easy_font_print(0, 0, text.data(), nullptr, corners.data(), int(std::span(corners).size_bytes()));
    for (Index i = 0; i < strokes; ++i) {
      Corner const &from = corners[4 * i], &to = corners[4 * i + 2];
      fill(left + magnification * Index(from.x), top + magnification * Index(from.y),
           magnification * Index(to.x - from.x), magnification * Index(to.y - from.y), lettering);
    }
  }

  /// Returns libpng's message if it fails.
  [[nodiscard]] std::optional<std::string> save(std::filesystem::path const& path) const {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = width_;
    image.height = height_;
    image.format = PNG_FORMAT_RGB;
    if (png_image_write_to_file(&image, path.c_str(), 0, pixels_.data(), 0, nullptr) != 0) return std::nullopt;
    return image.message;
  }

 private:
  Index width_, height_;
  std::vector<Colour> pixels_;
};

constexpr Index margin = 20, title_height = 44, bar_height = 64;

Index height_of(Panel const& panel) { return panel.width > 0 ? std::ssize(panel.values) / panel.width : 0; }

void draw_panel(Canvas& canvas, Panel const& panel, Index top) {
  ColourScale const scale(panel.values);
  Index const middle = margin + panel.width / 2, bar_width = panel.width / 2, bar_left = middle - bar_width / 2;
  canvas.write(middle, top + 14, panel.title, 0.5);
  top += title_height;
  for (Index i = 0; i < panel.width * height_of(panel); ++i) {
    if (!std::isfinite(panel.values[i])) continue;
    canvas.fill(margin + i % panel.width, top + i / panel.width, 1, 1, scale.colour(scale.place(panel.values[i])));
  }
  top += height_of(panel) + 14;
  for (Index i = 0; i < bar_width; ++i) {
    canvas.fill(bar_left + i, top, 1, 16, scale.colour((double(i) + 0.5) / double(bar_width)));
  }
  auto const [low, high] = scale.extent;
  canvas.write(bar_left - 10, top, (scale.cut_below ? "< " : "") + scale.label(low), 1);
  canvas.write(bar_left + bar_width + 10, top, (scale.cut_above ? "> " : "") + scale.label(high), 0);
  canvas.fill(middle - 1, top + 16, 2, 5, lettering);
  canvas.write(middle, top + 25, scale.label(low / 2 + high / 2), 0.5);
}

}  // namespace

void write_image(Communicator const& comm, std::filesystem::path const& file, std::vector<Panel> const& panels) {
  write_on_first_rank(comm, file, [&](std::filesystem::path const& path) {
    Index width = 0;
    std::vector<Index> tops{0};
    for (Panel const& panel : panels) {
      width = std::max(width, panel.width);
      tops.push_back(tops.back() + title_height + height_of(panel) + bar_height);
    }
    Canvas canvas(width + 2 * margin, tops.back());
    for (std::size_t i = 0; i < panels.size(); ++i) draw_panel(canvas, panels[i], tops[i]);
    return canvas.save(path);
  });
}

bool is_written_image(std::filesystem::path const& file) {
  constexpr Index map_width = 900, panel_height = title_height + map_width / 2 + bar_height;
  std::string start(54, '\0');  // The signature, the chunks IHDR and sRGB, and the name of the next.
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  auto const number = [&](std::size_t at) -> Index { return png_get_uint_32(reinterpret_cast<png_bytep>(&start[at])); };
  return start.starts_with("\x89PNG") && number(16) == map_width + 2 * margin && number(20) % panel_height == 0 &&
         start.substr(37, 4) == "sRGB" && start.ends_with("IDAT");
}

}  // namespace quadriga::io
