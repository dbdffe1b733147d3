// The widest vectors of doubles that the host's compiler may use.
#pragma once

namespace quadriga::sphere::detail {

#if defined(__AVX512F__)
inline constexpr int pack_lanes = 8;
#elif defined(__AVX__)
inline constexpr int pack_lanes = 4;
#else
inline constexpr int pack_lanes = 2;
#endif

using Pack = double __attribute__((vector_size(pack_lanes * sizeof(double))));

/// Loads a pack once for all its uses. On x86, GCC would load it again for each, and run out of load ports.
[[gnu::always_inline]] inline Pack in_register(Pack pack) {
#if defined(__AVX__)
  asm("" : "+v"(pack));
#endif
  return pack;
}

}  // namespace quadriga::sphere::detail
