#pragma once

namespace quadriga::io::detail {

/// Teaches HDF5 to read h5py's compression="lzf", which it does not know by itself, if the build has liblzf.
void register_lzf();

}  // namespace quadriga::io::detail
