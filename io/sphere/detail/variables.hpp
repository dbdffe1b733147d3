// The datasets round a field, as NetCDF's CF conventions relate them to it. Nothing here communicates.
#pragma once

#include <functional>

#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/sphere/map_metadata.hpp"

namespace quadriga::io::detail {

/// An attribute's text. It is empty if the attribute is absent or is no text, as any may be in a foreign file.
[[nodiscard]] std::string text_of(Hdf5Object const& object, char const* attribute);

/// Without its group, and in lower case.
[[nodiscard]] std::string variable_name(std::string const& path);

/// An axis's label, or else the name of its scale, in lower case; or empty.
[[nodiscard]] std::string axis_name(Dimension const& dimension);

/// Whether a dataset is part of one of Quadriga's results, which the rest of its file does not describe.
[[nodiscard]] bool is_in_result(Hdf5Object const& dataset);

/// The dataset there, if there is one. A NetCDF dimension that has no values is none.
[[nodiscard]] std::optional<Hdf5Object> open_variable(Location const& location);

/// The dataset that an attribute of `field` names: beside it, or else in the nearest group above.
[[nodiscard]] std::optional<Hdf5Object> find_variable(Hdf5Object const& field, std::string const& name);

/// Those that the attribute `coordinates` lists, and those that are scales of an axis.
[[nodiscard]] std::vector<Hdf5Object> listed_coordinates(Hdf5Object const& field);
[[nodiscard]] std::vector<Hdf5Object> scales_of(Hdf5Object const& field, Dimension const& dimension);

/// The datasets of a group that are `wanted`.
[[nodiscard]] std::vector<Hdf5Object> variables_in(Hdf5Object const& group,
                                                   std::function<bool(Hdf5Object const&)> const& wanted);

/// Whether a dataset has one axis. MATLAB gives a vector two.
[[nodiscard]] bool is_vector(Hdf5Object const& dataset);

/// Whether the values are 0, 1, 2 and so on, or 1, 2, 3 and so on.
[[nodiscard]] bool is_counting(std::vector<double> const& values);

/// As variable_name() and axis_name(), in the file's own letter case.
[[nodiscard]] std::string stored_name(std::string const& path);
[[nodiscard]] std::string stored_name(Dimension const& dimension);

/// Those of these attributes that a variable has as text.
[[nodiscard]] TextAttributes descriptions_of(Hdf5Object const& variable, std::initializer_list<char const*> names);

/// Has only the attributes if the variable is too long to be a coordinate of a batch.
[[nodiscard]] CoordinateValues read_coordinate(Hdf5Object const& variable);

}  // namespace quadriga::io::detail
