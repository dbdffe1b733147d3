#pragma once

#include "apps/sht/request.hpp"
#include "quadriga/io/sphere/results.hpp"

namespace quadriga::app::sht {

/// The keys that a stopped run has too.
void report_layout(Job& job, io::SkyLayout const& layout);

/// Completes the summary of a finished run, and sets its status. Collective.
void report_result(Job& job, Request const& request, io::SkyLayout const& layout, sphere::PipelineResult const& result,
                   Index chunk);

}  // namespace quadriga::app::sht
