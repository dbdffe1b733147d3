// The optimiser, with tables, plugins and checkpoint files.
#pragma once

#include "quadriga/core/optimize/optimize.hpp"
#include "quadriga/io/files/checkpoint_file.hpp"
#include "quadriga/io/optimize/plugin_file.hpp"
#include "quadriga/io/optimize/table_file.hpp"
