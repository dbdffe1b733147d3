#include "quadriga/io/sphere/point_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "quadriga/io/sphere/detail/classic_netcdf.hpp"
#include "quadriga/io/sphere/detail/fits_table.hpp"
#include "quadriga/io/sphere/detail/variables.hpp"
#include "quadriga/io/text/column_names.hpp"
#include "quadriga/io/text/table.hpp"

namespace quadriga::io {
namespace {

/// The names of the two angles of a point, in the order in which they are preferred.
struct AngleNames {
  std::string_view down, round;
  bool is_polar;  ///< They are a colatitude and a longitude in radians.
};

constexpr std::array<AngleNames, 5> angle_names{
    {{"lat latitude lats latitudes", "lon long lng longitude lons longitudes", false},
     {"theta colatitude", "phi", true},
     {"dec declination", "ra", false},
     {"glat", "glon", false},
     {"elat", "elon", false}}};

/// Whether a name is one of the list, with nothing but a unit beside it.
bool names_angle(std::string const& name, std::string_view list) {
  std::vector<std::string> words = detail::name_words(name);
  std::erase_if(words,
                [](std::string const& word) { return detail::is_among(word, "deg degree degrees rad radians"); });
  return words.size() == 1 && detail::is_among(words.front(), list);
}

/// Which two of a file's columns or variables hold the points.
struct AngleColumns {
  /// unit_of(column) gives its unit, if the file has those apart from the names. Throws InputError.
  AngleColumns(std::vector<std::string> const& names, std::function<std::string(int)> const& unit_of) {
    for (AngleNames const& kind : angle_names) {
      std::array<std::vector<int>, 2> found;
      for (int column = 0; column < std::ssize(names); ++column) {
        if (names_angle(names[column], kind.down)) found[0].push_back(column);
        if (names_angle(names[column], kind.round)) found[1].push_back(column);
      }
      if (found[0].empty() || found[1].empty()) continue;
      is_polar = kind.is_polar;
      for (int i = 0; i < 2; ++i) {
        if (found[i].size() > 1) {
          throw InputError(
              fmt::format("has both {} and {}; keep one", quote(names[found[i][0]]), quote(names[found[i][1]])));
        }
        columns[i] = found[i][0];
        std::string const unit = lower_case(names[columns[i]] + " " + unit_of(columns[i]));
        in_radians[i] = unit.find("deg") == unit.npos && (is_polar || unit.find("rad") != unit.npos);
      }
      return;
    }
    throw InputError("does not name its points; call them lon and lat, in degrees, or theta and phi, in radians");
  }

  /// Throws LineError.
  [[nodiscard]] sphere::Point point(double down, double round) const {
    using std::numbers::pi;
    double const angle = in_radians[0] ? down : down / 180 * pi, theta = is_polar ? angle : pi / 2 - angle;
    constexpr double rounding = 2e-7;  // Of a pole that was stored as a float.
    if (!(theta >= -rounding && theta <= pi + rounding) || !(std::abs(round) < 1e6)) {
      throw LineError(is_polar
                          ? fmt::format("theta {} and phi {} are off the sphere; theta goes from 0 to pi", down, round)
                          : fmt::format("longitude {} and latitude {} are off the sphere", round, down));
    }
    return {std::clamp(theta, 0.0, pi), in_radians[1] ? round : std::fmod(round, 360) / 180 * pi};
  }

  std::array<int, 2> columns{};
  std::array<bool, 2> in_radians{};
  bool is_polar = false;
};

/// This rank's even part of `total` points. read(0 or 1, first, values) gives some of one angle.
std::vector<sphere::Point> even_part(Communicator const& comm, std::string const& name, AngleColumns const& angles,
                                     Index total, std::function<void(int, Index, std::span<double>)> const& read) {
  constexpr Index block = Index{1} << 14;
  Partition const parts = Partition::even(total, comm.size());
  Index const first = parts.first(comm.rank()), count = parts.count(comm.rank());
  MemoryShare().require({.host = static_cast<double>(count) * sizeof(sphere::Point)}, name + ": reading its points");
  std::vector<sphere::Point> points;
  points.reserve(count);
  std::array<std::vector<double>, 2> values;
  for (Index done = 0; done < count; done += block) {
    for (int i = 0; i < 2; ++i) {
      values[i].resize(std::min(block, count - done));
      read(i, first + done, values[i]);
    }
    try {
      for (std::size_t i = 0; i < values[0].size(); ++i) points.push_back(angles.point(values[0][i], values[1][i]));
    } catch (LineError const& error) {
      throw InputError(fmt::format("{}: point {}: {}", name, first + std::ssize(points), error.what()));
    }
  }
  return points;
}

std::vector<sphere::Point> points_in_variables(Communicator const& comm, Location const& location) {
  Hdf5Object const group(location);
  std::vector<std::string> const names = group.children();
  AngleColumns const angles = blaming(location.str(), [&] {
    return AngleColumns(names, [&](int i) { return detail::text_of(group.dataset(names[i]), "units"); });
  });
  std::array const both{group.dataset(names[angles.columns[0]]), group.dataset(names[angles.columns[1]])};
  auto const scales = [](Hdf5Object const& variable) {
    return variable.shape().empty() ? std::vector<std::string>() : variable.dimensions().front().scales;
  };
  if (both[0].shape() != both[1].shape() || scales(both[0]) != scales(both[1])) {
    throw InputError(
        fmt::format("{}: {} and {} lie on different axes, but each point needs both; for a grid, use resample",
                    location.str(), names[angles.columns[0]], names[angles.columns[1]]));
  }
  return even_part(comm, location.str(), angles, both[0].size(),
                   [&](int i, Index first, std::span<double> values) { both[i].read(first, values); });
}

std::vector<sphere::Point> points_in_fits(Communicator const& comm, Location const& location) {
  auto const table = detail::FitsTable::read(location.file);
  std::vector<std::string> names(table.columns());
  for (Index column = 0; column < std::ssize(names); ++column) names[column] = table.column_name(column);
  AngleColumns const angles = blaming(location.str(), [&] {
    return AngleColumns(names, [&](int i) { return table.text(fmt::format("TUNIT{}", i + 1).c_str()).value_or(""); });
  });
  Index const total = table.items(angles.columns[0]);
  if (total != table.items(angles.columns[1])) throw InputError(location.str() + ": its two angles differ in number");
  return even_part(comm, location.str(), angles, total,
                   [&](int i, Index first, std::span<double> values) { table.read(angles.columns[i], first, values); });
}

std::vector<sphere::Point> points_in_text(Communicator const& comm, Location const& location, Notes& notes) {
  auto const knows = [](std::string const& name) {
    return std::ranges::any_of(angle_names, [&](AngleNames const& kind) {
      return names_angle(name, kind.down) || names_angle(name, kind.round);
    });
  };
  TextFile text = comm.agree([&] { return TextFile(location.file); });
  detail::Table const table = comm.agree([&] { return detail::Table(text, {.knows = knows}); });
  AngleColumns const angles = comm.agree([&] {
    if (!table.names().empty() && table.has_rows()) table.require_named_rows();
    return blaming(location.str(), [&] { return AngleColumns(table.names(), [](int) { return std::string(); }); });
  });
  if (!table.has_rows()) return {};
  auto points =
      table.parse_rows<sphere::Point>(comm, [&](detail::Cells const& cells, std::vector<sphere::Point>& found) {
        found.push_back(angles.point(table.real(cells, angles.columns[0]), table.real(cells, angles.columns[1])));
      });
  notes = table.notes();
  return points;
}

}  // namespace

std::vector<sphere::Point> points_of(std::vector<std::string> const& names,
                                     std::vector<std::vector<double>> const& columns) {
  AngleColumns const angles(names, [](int) { return std::string(); });
  std::vector<double> const &down = columns[angles.columns[0]], &round = columns[angles.columns[1]];
  std::vector<sphere::Point> points(down.size());
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = angles.point(down[i], round[i]);
  return points;
}

PointList read_points(Communicator const& comm, Location const& location) {
  PointList list;
  if (comm.agree([&] { return detail::has_variables(location); })) {
    list.own = comm.agree([&] { return points_in_variables(comm, location); });
  } else {
    list.own = names_fits(location) ? comm.agree([&] { return points_in_fits(comm, location); })
                                    : points_in_text(comm, location, list.notes);
  }
  list.parts = comm.partition(std::ssize(list.own));
  if (list.parts.total() == 0) throw InputError(location.str() + ": holds no points");
  return list;
}

}  // namespace quadriga::io
