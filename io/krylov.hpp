// The solvers, with the files of matrices, vectors and checkpoints.
#pragma once

#include "quadriga/core/krylov/krylov.hpp"
#include "quadriga/io/files/checkpoint_file.hpp"
#include "quadriga/io/krylov/system.hpp"
