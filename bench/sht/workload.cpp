#include "bench/sht/workload.hpp"

#include <sstream>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/io/sphere/settings.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::bench {

Workload Workload::parse(std::string const& text) {
  auto const number_after = [&](std::string const& part, char mark) {
    auto const number = io::parse_integer(part.substr(part.find(mark) + 1));
    if (!number) throw InputError(text + " is not written as gl:2047 or healpix:512,spin=2,batch=4");
    return *number;
  };
  std::istringstream parts(text);
  std::string part;
  std::getline(parts, part, ',');
  auto const kind = io::GridChoice::parse(part.substr(0, part.find(':'))).kind;
  bool const healpix = kind == sphere::Grid::Kind::healpix;
  Index const size = number_after(part, ':'), lmax = healpix ? 2 * size - 1 : size;
  Workload workload{healpix ? sphere::Grid::healpix(size) : sphere::Grid::minimal(kind, lmax), {lmax, lmax}, {}};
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
