// The named axes of a result's datasets, and their coordinates. All is collective.
#pragma once

#include <set>

#include "quadriga/io/sphere/results.hpp"

namespace quadriga::io::detail {

struct NamedAxis {
  std::string name;
  Index extent;
};

/// Makes a result's datasets, each of which starts with the axes of the batch.
class ResultAxes {
 public:
  /// Writes the coordinates of the batch. In HDF5 its axes become one, unless they are `kept`. None gets one of the
  /// `taken` names.
  ResultAxes(ResultFile& file, SkyLayout const& layout, std::set<std::string> taken, bool kept = false);

  /// The axis of the components, which NetCDF leaves out for a scalar.
  [[nodiscard]] std::vector<NamedAxis> components() const;

  /// Writes what says where the pixels lie, and returns `before` and then their axes. In HDF5, a regular grid has
  /// /latitude only if the input had coordinates or it is `needed`.
  [[nodiscard]] std::vector<NamedAxis> with_grid(std::vector<NamedAxis> before, bool needed);

  /// Writes a coordinate, and returns its axis.
  NamedAxis coordinate(std::string const& name, std::vector<double> const& values, TextAttributes const& attributes);

  template <class T>
  void create(std::string const& name, std::vector<NamedAxis> const& axes) {
    std::vector<NamedAxis> all = batch_;
    all.insert(all.end(), axes.begin(), axes.end());
    Shape const shape = shape_and_names(all);
    file_.create<T>(name, shape.extents, layout_.single);
    file_.name_axes(name, shape.names);
    describe(name);
  }

 private:
  struct Shape {
    std::vector<Index> extents;
    std::vector<std::string> names;
  };

  [[nodiscard]] static Shape shape_and_names(std::vector<NamedAxis> const& axes);

  /// Returns whether there were values to write.
  bool write_coordinate(std::string const& name, std::vector<NamedAxis> const& axes, CoordinateValues const& values);
  void write_auxiliary(AuxiliaryCoordinate const& auxiliary);
  void describe(std::string const& name);
  [[nodiscard]] std::string free_name(std::string const& wanted, std::string const& otherwise);
  void write_healpix_mapping();
  void write_point_coordinates();

  ResultFile& file_;
  SkyLayout const& layout_;
  std::set<std::string> taken_;
  std::vector<NamedAxis> batch_;
  TextAttributes of_maps_;
  std::vector<std::string> listed_;  ///< The coordinates that are no axis's own.

  static void set_texts(ResultFile& file, std::string const& object, TextAttributes const& attributes);
};

}  // namespace quadriga::io::detail
