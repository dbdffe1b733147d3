#include "bench/sht/workload.hpp"

#include <sstream>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/io/sphere/settings.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::bench {
namespace {

Workload scalar_on(std::string const& kind, Index size) {
  using sphere::Grid;
  if (kind == "healpix") return {Grid::healpix(size), {2 * size - 1, 2 * size - 1}, {}};
  if (kind == "octahedral") return {Grid::octahedral(size), {size - 1, size - 1}, {}};
  return {Grid::minimal(io::GridChoice::parse(kind).kind, size), {size, size}, {}};
}

}  // namespace

Workload Workload::parse(std::string const& text) {
  auto const number_after = [&](std::string const& part, char mark) {
    auto const number = io::parse_integer(part.substr(part.find(mark) + 1));
    if (!number) throw InputError(text + " is not written as gl:2047 or healpix:512,spin=2,batch=4");
    return *number;
  };
  std::istringstream parts(text);
  std::string part;
  std::getline(parts, part, ',');
  Workload workload = scalar_on(part.substr(0, part.find(':')), number_after(part, ':'));
  while (std::getline(parts, part, ',')) {
    if (part.starts_with("spin=")) {
      workload.components = sphere::Components::of_spin(number_after(part, '='));
    } else if (part.starts_with("batch=")) {
      workload.batch = number_after(part, '=');
    } else {
      throw InputError(part + " is neither spin=S nor batch=N");
    }
  }
  return workload;
}

}  // namespace quadriga::bench
