// Where on the sphere the values of an HDF5 dataset lie. Nothing here communicates.
#pragma once

#include <memory>

#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/sphere/map_metadata.hpp"
#include "quadriga/io/sphere/settings.hpp"

namespace quadriga::io::detail {

struct MapGeometry {
  std::shared_ptr<Hdf5Object const> dataset;  ///< With the axes of one map last, and latitude before longitude.
  sphere::Grid grid;
  SkySettings stored;
  MapAxes axes = {};                               ///< But for the batch.
  std::shared_ptr<Hdf5Object const> numbers = {};  ///< Of HEALPix pixels, unless all are there and in order.
  std::vector<std::string> notes = {};
};

/// The dataset's coordinates or grid mapping decide, and `asked` must agree with them. Where it has neither, `asked`
/// decides, or else its attributes, or else `assumed` and `like`, which are a MapFile's. Throws InputError.
[[nodiscard]] MapGeometry geometry_of(Hdf5Object const& dataset, SkySettings const& asked, SkySettings const& assumed,
                                      MapAxes const& like);

/// The kind of grid that the attributes of a dataset or its group name, if they name one that is offered.
[[nodiscard]] std::optional<sphere::Grid::Kind> labelled_kind(Hdf5Object const& dataset);

}  // namespace quadriga::io::detail
