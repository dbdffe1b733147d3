#pragma once

#include "apps/sht/pictures.hpp"
#include "quadriga/core/sphere/pipeline.hpp"
#include "quadriga/io/sphere/results.hpp"

namespace quadriga::app::sht {

/// How the outputs of an operation are stored and drawn. Every function is collective.
struct Product {
  std::vector<std::string> datasets;  ///< That `store` fills.
  std::function<void(io::ResultFile&)> create;
  std::function<void(io::ResultFile&, Index entry, std::span<double const> output)> store;
  std::function<Drawn(std::string const& title, std::span<double const> output)> draw = {};
};

/// Refers to `job` and `layout`.
[[nodiscard]] Product product_of(Job& job, io::SkyLayout const& layout, sphere::PipelineOptions const& options,
                                 bool two_inputs);

}  // namespace quadriga::app::sht
