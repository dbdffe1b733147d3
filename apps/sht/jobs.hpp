// What each command asks of a pipeline.
#pragma once

#include "apps/sht/request.hpp"
#include "quadriga/io/sphere/results.hpp"

namespace quadriga::app::sht {

/// What the files add to a request.
struct Opened {
  io::SkyLayout layout;  ///< Of the input.
  sphere::PipelineData data = {};
  sphere::PipelineOptions options = {};
  io::SkyLayout result = layout;
  Partition points = Partition();
};

/// Opens the inputs, and chooses the operation. Collective.
[[nodiscard]] Opened open_job(Job& job, Request const& request);

/// Sets those options of a pipeline that every operation has. Its timers refer to the job.
void add_options(Job& job, Request const& request, io::SkyLayout const& layout, sphere::PipelineOptions& options);

}  // namespace quadriga::app::sht
